#include "base/text.h"
#include "renderer/import/ply/body.h"
#include "renderer/import/ply/layout.h"
#include "renderer/import/text_scanner.h"

namespace farframe::ply {
namespace {

constexpr std::pair<Type, std::string_view> type_spellings[] = {
    {Type::int8, "char int8"},        {Type::uint8, "uchar uint8 byte"},
    {Type::int16, "short int16"},     {Type::uint16, "ushort uint16"},
    {Type::int32, "int int32 long"},  {Type::uint32, "uint uint32 ulong"},
    {Type::int64, "int64"},           {Type::uint64, "uint64"},
    {Type::float32, "float float32"}, {Type::float64, "double float64"},
};

constexpr std::pair<Role, std::string_view> scalar_spellings[] = {
    {Role::x, "x"},
    {Role::y, "y"},
    {Role::z, "z"},
    {Role::normal_x, "nx normal_x normalx"},
    {Role::normal_y, "ny normal_y normaly"},
    {Role::normal_z, "nz normal_z normalz"},
    {Role::u, "u s texture_u texture_s"},
    {Role::v, "v t texture_v texture_t"},
    {Role::red, "red r diffuse_red"},
    {Role::green, "green g diffuse_green"},
    {Role::blue, "blue b diffuse_blue"},
    {Role::alpha, "alpha a diffuse_alpha"},
    {Role::splat_red, "f_dc_0"},
    {Role::splat_green, "f_dc_1"},
    {Role::splat_blue, "f_dc_2"},
    {Role::splat_opacity, "opacity"},
    {Role::texture_number, "texnumber"},
    {Role::edge_start, "vertex1 v1"},
    {Role::edge_end, "vertex2 v2"},
};

constexpr std::pair<Role, std::string_view> list_spellings[] = {
    {Role::corners, "vertex_indices vertex_index vertex_indexes vertex_list vertices indices"},
    {Role::corner_uvs, "texcoord texcoords"},
};

template <class T, size_t N>
std::optional<T> look_up(const std::pair<T, std::string_view> (&spellings)[N], std::string_view word) {
  for (const auto& [meaning, words] : spellings) {
    for (TextScanner scanner(words); !scanner.at_end();) {
      if (equal_ignoring_case(scanner.word(), word)) return meaning;
    }
  }
  return std::nullopt;
}

Type read_type(TextScanner& scanner) {
  const std::string_view word = scanner.word();
  const auto type = look_up(type_spellings, word);
  scanner.refuse_no_break_space(word);
  if (!type) scanner.fail("{} is not a PLY type such as uchar, int or float", quote(word));
  return *type;
}

void read_property(TextScanner& scanner, Element& element) {
  Property property{};
  if (equal_ignoring_case(TextScanner(scanner).word(), "list")) {
    scanner.word();
    property.count_type = read_type(scanner);
  }
  property.type = read_type(scanner);
  const std::string_view name = scanner.word();
  property.role =
      (property.count_type ? look_up(list_spellings, name) : look_up(scalar_spellings, name)).value_or(Role::unused);
  if (element.has(property.role) || (property.count_type && element.name == "vertex")) property.role = Role::unused;
  constexpr size_t most_properties = 4096;
  if (element.properties.size() == most_properties) {
    throw Error(ErrorCode::limit_exceeded, "a PLY element has more than {} properties", most_properties);
  }
  element.properties.push_back(property);
}

Encoding read_encoding(TextScanner& scanner) {
  const std::string word = lower_case(scanner.word());
  if (word == "ascii") return Encoding::text;
  if (word == "binary_little_endian") return Encoding::little_endian;
  if (word == "binary_big_endian") return Encoding::big_endian;
  scanner.fail("the PLY format {} is not ascii, binary_little_endian or binary_big_endian", quote(word));
}

// Binary data may start with a blank or a line feed, so only the header's own kind of line end is passed over.
size_t body_offset(std::string_view file, TextScanner after_keyword) {
  after_keyword.at_line_end();
  const std::string_view rest = after_keyword.remaining();
  const size_t offset = file.size() - rest.size();
  const bool uses_bare_returns = file.substr(0, offset).find('\n') == std::string_view::npos;
  return offset + (rest.starts_with("\r\n") && !uses_bare_returns ? 2 : !rest.empty());
}

}  // namespace

Layout read_header(std::string_view file) {
  Layout layout;
  TextScanner scanner(file);
  for (scanner.skip_empty_lines(); !scanner.at_end(); scanner.skip_empty_lines()) {
    const std::string keyword = lower_case(scanner.word());
    if (keyword == "end_header") {
      layout.body_offset = body_offset(file, scanner);
      return layout;
    }
    if (keyword == "format") {
      layout.encoding = read_encoding(scanner);
    } else if (keyword == "element") {
      layout.elements.push_back({lower_case(scanner.word()), read_count(scanner)});
    } else if (keyword == "property") {
      if (layout.elements.empty()) scanner.fail("a PLY property comes before any element");
      read_property(scanner, layout.elements.back());
    } else if (keyword == "comment" && equal_ignoring_case(TextScanner(scanner).word(), "TextureFile")) {
      scanner.word();
      layout.textures.emplace_back(TextScanner(scanner).rest_of_line());
    } else if (!keyword.starts_with("comment") && !keyword.starts_with("obj_info")) {
      scanner.refuse_no_break_space(keyword);
    }
    // Not next_line, since a comment that ends in a folder's backslash does not continue.
    scanner.advance(std::min(scanner.remaining().find_first_of("\r\n"), scanner.remaining().size()));
  }
  scanner.fail("the PLY file is cut short: it has no \"end_header\"");
}

}  // namespace farframe::ply
