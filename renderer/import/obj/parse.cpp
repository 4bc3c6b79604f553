#include "renderer/import/obj/parse.h"

#include <algorithm>
#include <charconv>

#include "base/parallel.h"
#include "base/text.h"
#include "renderer/import/text_scanner.h"

namespace farframe::obj {
namespace {

// A keyword of up to eight letters as one number, in lower case, so that it can be switched on.
constexpr uint64_t key(std::string_view word) {
  uint64_t packed = 0;
  for (const char letter : word) packed = packed << 8 | static_cast<unsigned char>(lower_case(letter));
  return word.size() <= 8 ? packed : 0;
}

struct Counts {
  size_t positions = 0, uvs = 0, normals = 0;
};

Counts count_vertices(TextScanner scanner) {
  Counts counts;
  const std::string_view text = scanner.remaining();
  if (text.find('v') == std::string_view::npos && text.find('V') == std::string_view::npos) return counts;
  for (scanner.skip_empty_lines(); !scanner.at_end(); scanner.next_line()) {
    if (const char first = lower_case(scanner.remaining()[0]); first != 'v' && first != '\\') continue;
    const uint64_t keyword = key(TextScanner(scanner).word());
    counts.positions += keyword == key("v");
    counts.uvs += keyword == key("vt");
    counts.normals += keyword == key("vn");
  }
  return counts;
}

// The whole file's vertices. Each piece fills its own stretch.
struct Vertices {
  Buffer<glm::dvec3> positions;
  Buffer<glm::vec2> uvs;
  Buffer<glm::vec3> normals;
};

class PieceParser {
 public:
  PieceParser(TextScanner scanner, Counts before, Vertices& vertices)
      : scanner_(scanner), seen_(before), vertices_(&vertices) {}

  // It must meet just the statements that count_vertices did, or it would write outside its stretch. Whether a
  // backslash continues a line can depend on where in the line one asks, so both ask at its start.
  void parse() {
    const bool has_backslash = scanner_.remaining().find('\\') != std::string_view::npos;
    for (scanner_.skip_empty_lines(); !scanner_.at_end(); scanner_.next_line()) {
      const TextScanner line_start = scanner_;
      if (!scanner_.at_line_end()) read_statement(scanner_.word());
      if (has_backslash) scanner_ = line_start;
    }
  }

  std::vector<Run> runs;
  std::vector<std::string_view> libraries;
  bool defines_materials = false;
  std::vector<std::pair<size_t, glm::vec4>> colors;  // By vertex, as written.
  Warnings warnings;

 private:
  void read_statement(std::string_view keyword) {
    switch (key(keyword)) {
      case key("v"):
        return read_position();
      case key("vt"):
        vertices_->uvs[seen_.uvs++] = glm::dvec2{scanner_.number(), scanner_.at_line_end() ? 0 : scanner_.number()};
        return;
      case key("vn"):
        vertices_->normals[seen_.normals++] = read_triple();
        return;
      case key("f"):
      case key("fo"):
        return read_face();
      case key("l"):
        return read_line();
      case key("p"):
        while (!scanner_.at_line_end()) add_corner(faces_for(Primitive::points), read_corner());
        return;
      case key("o"):
        empty_run().object = scanner_.rest_of_line();
        return;
      case key("g"):
        empty_run().group = scanner_.rest_of_line();
        return;
      case key("usemtl"):
        empty_run().material = scanner_.rest_of_line();
        return;
      case key("mtllib"):
        return libraries.push_back(scanner_.rest_of_line());
      case key("newmtl"):
        defines_materials = true;
        return;
      case key("curv"):
      case key("surf"):
        return warnings.add("unsupported", "left out free-form curves and surfaces; export them as polygons");
      default:
        return scanner_.refuse_no_break_space(keyword);
    }
  }

  glm::dvec3 read_triple() { return {scanner_.number(), scanner_.number(), scanner_.number()}; }

  void read_position() {
    vertices_->positions[seen_.positions] = read_triple();
    // One more number is a weight, which only curves use. Three or four are a colour.
    glm::vec4 more(1);
    int count = 0;
    while (count < 4 && !scanner_.at_line_end()) more[count++] = static_cast<float>(scanner_.number());
    if (count >= 3) colors.emplace_back(seen_.positions, more);
    ++seen_.positions;
  }

  Run& empty_run() {
    if (runs.empty() || !runs.back().faces.positions.empty()) runs.emplace_back();
    return runs.back();
  }

  Faces& faces_for(Primitive primitive) {
    if (runs.empty() || runs.back().faces.primitive != primitive) empty_run().faces.primitive = primitive;
    return runs.back().faces;
  }

  [[gnu::always_inline]] static void add_corner(Faces& faces, const Corner& corner) {
    const Extras extras{corner.uv, corner.normal};
    if (extras != Extras{} || !faces.extras.empty()) {
      if (faces.extras.empty()) faces.extras.assign(faces.positions.size(), Extras{});
      faces.extras.emplace_back() = extras;
    }
    faces.positions.push_back(corner.position);
    faces.lowest = std::min(faces.lowest, corner.position);
    faces.highest = std::max(faces.highest, corner.position);
  }

  // Takes the corners written in the usual way, and stops at one that read_corner must look into.
  void read_plain_corners(Faces& faces) {
    constexpr ptrdiff_t longest_corner = 32;
    const std::string_view text = scanner_.remaining();
    const size_t positions = vertices_->positions.size(), uvs = vertices_->uvs.size(),
                 normals = vertices_->normals.size();
    const char* done = text.data();
    while (text.data() + text.size() - done >= longest_corner && *done == ' ') {
      const char* at = done + 1;
      const uint32_t position = take_digits(at);
      const uint32_t uv = *at == '/' ? take_digits(++at) : 0;
      const uint32_t normal = *at == '/' ? take_digits(++at) : 0;
      if (position == 0 || position > positions || uv > uvs || normal > normals || !TextScanner::is_space(*at)) break;
      // Zero wraps round to Corner::none.
      add_corner(faces, {position - 1, uv - 1, normal - 1});
      done = at;
    }
    scanner_.advance(done - text.data());
  }

  void read_face() {
    Faces& faces = faces_for(Primitive::triangles);
    const size_t first = faces.positions.size();
    read_plain_corners(faces);
    while (!scanner_.at_line_end()) add_corner(faces, read_corner());
    const size_t size = faces.positions.size() - first;
    if (size < 3) {
      faces.positions.resize(first);
      faces.extras.resize(std::min(first, faces.extras.size()));
      warnings.add("invalid_faces", "left out faces with under three corners");
    } else if (size > 3 || !faces.sizes.empty()) {
      if (faces.sizes.empty()) faces.sizes.assign(first / 3, 3);
      faces.sizes.push_back(size);
    }
  }

  void read_line() {
    Faces& faces = faces_for(Primitive::lines);
    for (std::optional<Corner> previous; !scanner_.at_line_end();) {
      const Corner corner = read_corner();
      if (previous) {
        add_corner(faces, *previous);
        add_corner(faces, corner);
      }
      previous = corner;
    }
  }

  // Reads a number if there is one. Zero, which no index can be, stands for none.
  int64_t read_index() {
    const std::string_view text = scanner_.remaining();
    int64_t index = 0;
    const auto [after, error] = std::from_chars(text.data(), text.data() + text.size(), index);
    if (error == std::errc()) scanner_.advance(after - text.data());
    return index;
  }

  bool take_slash() {
    if (!scanner_.remaining().starts_with('/')) return false;
    scanner_.advance(1);
    return true;
  }

  // Indices count from 1, or back from the latest vertex.
  static uint32_t resolve(int64_t index, size_t seen, size_t total) {
    const auto place = static_cast<size_t>(index < 0 ? static_cast<int64_t>(seen) + index : index - 1);
    return place < total ? static_cast<uint32_t>(place) : Corner::none;
  }

  uint32_t read_optional(size_t seen, size_t total, std::string_view what) {
    const int64_t index = take_slash() ? read_index() : 0;
    const uint32_t place = resolve(index, seen, total);
    if (index != 0 && place == Corner::none && std::exchange(last_missing_[what[0] == 'n'], what) != what) {
      warnings.add("invalid_faces", "some faces name {} that the file does not have", what);
    }
    return place;
  }

  Corner read_corner() {
    TextScanner start = scanner_;
    const size_t total = vertices_->positions.size();
    const Corner corner{resolve(read_index(), seen_.positions, total),
                        read_optional(seen_.uvs, vertices_->uvs.size(), "texture coordinates"),
                        read_optional(seen_.normals, vertices_->normals.size(), "normals")};
    const char next = scanner_.at_end() ? ' ' : scanner_.remaining()[0];
    if (corner.position == Corner::none || !(TextScanner::is_space(next) || next == '#' || next == '\\')) {
      scanner_.fail("{} names no vertex; the file has {}, numbered from 1", quote(start.word()), total);
    }
    return corner;
  }

  TextScanner scanner_;
  Counts seen_;
  Vertices* vertices_;
  std::array<std::string_view, 2> last_missing_;  // Saves wording the same warning for every corner.
};

// Colours are sRGB, from 0 to 1 or from 0 to 255.
Buffer<Color> gather_colors(const std::vector<PieceParser>& pieces, size_t vertex_count) {
  float highest = -1;
  for (const PieceParser& piece : pieces) {
    for (const auto& [vertex, color] : piece.colors) highest = std::max({highest, color.r, color.g, color.b});
  }
  if (highest < 0) return {};
  Buffer<Color> colors(vertex_count, Color(1));
  parallel_for(pieces.size(), [&](size_t i) {
    for (const auto& [vertex, color] : pieces[i].colors) {
      colors[vertex] = from_srgb({clamp(glm::vec3(color) / (highest > 2 ? 255.f : 1.f), 0.f, 1.f), 1});
    }
  });
  return colors;
}

}  // namespace

Contents parse(std::string_view text) {
  const auto texts = split_at_lines(text);
  std::vector<Counts> counts(texts.size());
  parallel_for(texts.size(), [&](size_t i) { counts[i] = count_vertices(TextScanner(text, texts[i])); });

  Vertices vertices;
  std::vector<PieceParser> pieces;
  Counts total;
  for (size_t i = 0; i < texts.size(); ++i) {
    pieces.emplace_back(TextScanner(text, texts[i]), total, vertices);
    total = {total.positions + counts[i].positions, total.uvs + counts[i].uvs, total.normals + counts[i].normals};
  }
  vertices.positions.resize(total.positions);
  vertices.uvs.resize(total.uvs);
  vertices.normals.resize(total.normals);
  parallel_for(pieces.size(), [&](size_t i) { pieces[i].parse(); });

  Contents contents{.pool = {.normals = std::move(vertices.normals), .colors = gather_colors(pieces, total.positions)}};
  contents.pool.uvs[0] = std::move(vertices.uvs);
  set_positions(contents.pool, vertices.positions);
  for (PieceParser& piece : pieces) {
    std::ranges::move(piece.runs, std::back_inserter(contents.runs));
    contents.libraries.insert(contents.libraries.end(), piece.libraries.begin(), piece.libraries.end());
    contents.defines_materials |= piece.defines_materials;
    contents.warnings.add(piece.warnings);
  }
  return contents;
}

}  // namespace farframe::obj
