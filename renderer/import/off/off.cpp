#include "base/text.h"
#include "renderer/import/ply/body.h"
#include "renderer/import/ply/model.h"
#include "renderer/import/reader.h"

namespace farframe {
namespace {

using ply::Role;

// The prefixes of "STCN4nOFF", which say what follows each vertex's position.
struct Keyword {
  bool uvs = false, colors = false, normals = false, weight = false, dimension = false;
};

// Stops after "OFF", since the first count may be joined to it.
std::optional<Keyword> read_keyword(TextScanner& scanner) {
  ply::skip_to_word(scanner);
  const std::string_view word = TextScanner(scanner).word().substr(0, 16);
  const size_t length = lower_case(word).find("off");
  if (length == std::string::npos) return std::nullopt;
  const std::string_view prefix = word.substr(0, length), after = word.substr(length + 3);
  if (prefix.find_first_not_of("STCN4stcn") != std::string_view::npos ||
      (!after.empty() && after.find_first_of("0123456789#") != 0))
    return std::nullopt;
  scanner.advance(length + 3);
  const auto has = [&](std::string_view letters) { return prefix.find_first_of(letters) != std::string_view::npos; };
  // In a keyword that is all in lower case, "n" is far likelier to mean normals than a dimension.
  const bool is_lower_case = word[length] == 'o';
  return Keyword{has("Ss"), has("Cc"), has(is_lower_case ? "Nn" : "N"), has("4"), !is_lower_case && has("n")};
}

size_t next_count(TextScanner& scanner) {
  ply::skip_to_word(scanner);
  return ply::read_count(scanner);
}

size_t count_words_on_line(TextScanner scanner) {
  size_t words = 0;
  for (ply::skip_to_word(scanner); !scanner.at_line_end(); scanner.word()) ++words;
  return words;
}

void add(ply::Element& element, std::initializer_list<Role> roles, bool optional = false) {
  for (const Role role : roles) element.properties.push_back({.role = role, .optional = optional});
}

// `words` is the length of the first vertex's line. It tells how many channels a colour has, and shows the colours of
// a file that leaves out the "C".
void describe_vertices(ply::Element& vertices, const Keyword& keyword, size_t dimension, size_t words) {
  add(vertices, {Role::x, Role::y});
  if (dimension == 3) add(vertices, {Role::z});
  if (keyword.weight) add(vertices, {Role::unused});
  if (keyword.normals) add(vertices, {Role::normal_x, Role::normal_y, Role::normal_z});
  const size_t others = vertices.properties.size() + (keyword.uvs ? 2 : 0);
  if (words == others + 3 || words == others + 4) {
    add(vertices, {Role::red, Role::green, Role::blue}, !keyword.uvs);
    if (words == others + 4) add(vertices, {Role::alpha}, !keyword.uvs);
  } else if (keyword.colors && words == others + 1) {
    add(vertices, {Role::unused});  // An index into a colour map that is not in the file.
  } else if (keyword.colors && words != others) {
    add(vertices, {Role::red, Role::green, Role::blue, Role::alpha});
  }
  if (keyword.uvs) add(vertices, {Role::u, Role::v});
}

}  // namespace

bool is_off(std::string_view text) {
  TextScanner scanner(text);
  if (!read_keyword(scanner)) return false;
  ply::skip_to_word(scanner);
  return scanner.at_end() || scanner.optional_number() || scanner.word() == "BINARY";
}

// An OFF file's rows are those of a text PLY file, under another header.
Model read_off(const ModelFile& file) {
  const std::string_view text = file.bytes.view();
  TextScanner scanner(text);
  const std::optional<Keyword> keyword = read_keyword(scanner);
  if (!keyword) scanner.fail("expected \"OFF\"");
  if (TextScanner(scanner).word() == "BINARY")
    throw Error(ErrorCode::unknown_format, "binary OFF files are not read; export text OFF or PLY");
  const size_t dimension = keyword->dimension ? next_count(scanner) : 3;
  if (dimension != 2 && dimension != 3) scanner.fail("the OFF file has {} dimensions; 2 or 3 can be drawn", dimension);

  ply::Element vertices{"vertex", next_count(scanner)}, faces{"face", next_count(scanner)};
  // The number of edges means nothing, and may be left out.
  if (!scanner.at_line_end() || count_words_on_line(scanner) == 1) next_count(scanner);
  describe_vertices(vertices, *keyword, dimension, count_words_on_line(scanner));
  faces.properties.push_back({Role::corners, ply::Type::uint32, ply::Type::uint32});
  add(faces, {Role::red, Role::green, Role::blue, Role::alpha}, true);
  return ply::read_model(file,
                         {.elements = {vertices, faces}, .body_offset = text.size() - scanner.remaining().size()});
}

}  // namespace farframe
