#include "renderer/import/threemf/geometry.h"

#include <algorithm>

#include <fast_float/fast_float.h>

#include "base/parallel.h"
#include "base/text.h"
#include "renderer/import/text_scanner.h"

namespace farframe::threemf {
namespace {

// Each of these reads a value that starts at `at` and stops before `end`. It returns where it stopped, which the
// caller expects to be the closing quote.
const char* scan(const char* at, const char* end, double& value) {
  const auto [after, error] = fast_float::from_chars(at, end, value);
  return error == std::errc() ? after : end;
}

const char* scan(const char* at, const char* end, uint32_t& value) {
  constexpr ptrdiff_t most_digits = 9;
  const char* const start = at;
  uint32_t number = 0;
  for (; at != end && static_cast<unsigned>(*at - '0') < 10; ++at) number = number * 10 + (*at - '0');
  value = number;
  return at == start || at - start > most_digits ? end : at;
}

const char* scan(const char* at, const char* end, std::string_view& value) {
  const char* after = std::find_if(at, end, [](char c) { return c == '"' || c == '\'' || c == '&' || c == '<'; });
  value = {at, after};
  return after;
}

// These take any spelling, from expat.
bool parse(std::string_view text, double& value) {
  const auto parsed = parse_real(text);
  value = parsed.value_or(0);
  return parsed.has_value();
}

bool parse(std::string_view text, uint32_t& value) {
  value = parse_index(text).value_or(none);
  return value != none;
}

bool parse(std::string_view text, std::string_view& value) {
  value = trim(text);
  return true;
}

// `visit` calls `read` with the field that an attribute fills.
struct Vertex {
  static constexpr std::string_view tag = "<vertex", required = "x, y and z";
  static constexpr size_t usual_size = 40;
  glm::dvec3 position;
  unsigned given = 0;

  auto visit(std::string_view name, auto read) {
    std::string_view unused;
    if (name.size() != 1 || name[0] < 'x' || name[0] > 'z') return read(unused);
    given |= 1 << (name[0] - 'x');
    return read((&position.x)[name[0] - 'x']);
  }

  static void reserve(Geometry& geometry, size_t count) { geometry.vertices.reserve(count); }
  void add_to(Geometry& geometry) const { geometry.vertices.push_back(position); }
};

struct Triangle {
  static constexpr std::string_view tag = "<triangle", required = "v1, v2 and v3";
  static constexpr size_t usual_size = 36;
  std::array<uint32_t, 3> corners;
  PropertyUse use;
  std::string_view paint, prusa_paint;
  unsigned given = 0;

  auto visit(std::string_view name, auto read) {
    std::string_view unused;
    if (name.size() == 2 && name[1] >= '1' && name[1] <= '3') {
      const int corner = name[1] - '1';
      if (name[0] != 'v') return name[0] == 'p' ? read(use.entries[corner]) : read(unused);
      given |= 1 << corner;
      return read(corners[corner]);
    }
    if (name == "pid") return read(use.group);
    return read(name == "paint_color" ? paint : name.ends_with(":mmu_segmentation") ? prusa_paint : unused);
  }

  static void reserve(Geometry& geometry, size_t count) { geometry.corners.reserve(3 * count); }
  void add_to(Geometry& geometry) const {
    if (use.group != none || use.entries[0] != none) {
      geometry.properties.resize(geometry.triangle_count());
      geometry.properties.push_back(use);
    }
    if (!paint.empty() || !prusa_paint.empty())
      geometry.painted.push_back(
          {geometry.triangle_count(), std::string(paint.empty() ? prusa_paint : paint), paint.empty()});
    for (const uint32_t corner : corners) geometry.corners.push_back(corner);
  }
};

constexpr unsigned all_three = 0b111;

// Reads one empty element with plain attributes. Returns its end, or null to leave it to expat.
template <class Item>
const char* scan_element(const char* at, const char* end, Item& item) {
  if (!std::string_view(at, end).starts_with(Item::tag)) return nullptr;
  at += Item::tag.size();
  while (true) {
    const char* const previous = at;
    while (at != end && TextScanner::is_space(*at)) ++at;
    if (end - at < 2) return nullptr;
    if (*at == '/') return at[1] == '>' && item.given == all_three ? at + 2 : nullptr;
    if (at == previous) return nullptr;
    const char* const name = at;
    while (at != end && *at > '/' && (*at < '<' || *at > '>')) ++at;
    if (end - at < 3 || at[0] != '=' || (at[1] != '"' && at[1] != '\'')) return nullptr;
    const char* after = item.visit({name, at}, [&](auto& field) { return scan(at + 2, end, field); });
    if (after == end || *after != at[1]) return nullptr;
    at = after + 1;
  }
}

// Returns the bytes that it read.
template <class Item>
size_t scan_elements(std::string_view text, Geometry& geometry) {
  const char *at = text.data(), *const end = at + text.size();
  while (true) {
    while (at != end && TextScanner::is_space(*at)) ++at;
    Item item;
    const char* after = scan_element(at, end, item);
    if (!after) return at - text.data();
    item.add_to(geometry);
    at = after;
  }
}

}  // namespace

template <class Item>
void GeometryReader::add(const Element& element) {
  Item item;
  for (const char* const* pair = element.attributes; *pair; pair += 2) {
    // A triangle can be drawn without its properties, which some programs write as -1 or leave blank.
    if (!item.visit(pair[0], [&](auto& field) { return parse(pair[1], field); }) && pair[0][0] != 'p') {
      throw Error(ErrorCode::invalid_model, "expected a number for {}, but found {}", pair[0], quote(pair[1]));
    }
  }
  if (item.given != all_three) throw Error(ErrorCode::invalid_model, "a {}> needs {}", Item::tag, Item::required);
  if (stretches_.empty()) stretches_.emplace_back();
  item.add_to(stretches_.back());
}

// Nothing says where a run ends. So pieces are read ahead in ever larger rounds, and those past the end thrown away.
template <class Item>
size_t GeometryReader::read_run(std::string_view text) {
  constexpr size_t largest_piece = 256 << 10, most_pieces = 64;
  size_t taken = 0;
  while (taken < text.size()) {
    const size_t piece_size = std::clamp<size_t>(taken, 1024, largest_piece);
    std::vector<std::string_view> pieces;
    for (size_t at = taken;
         at < text.size() && pieces.size() < std::clamp<size_t>(taken / piece_size, 1, most_pieces);) {
      pieces.push_back(text.substr(at, text.find('<', at + piece_size) - at));
      at += pieces.back().size();
    }
    std::vector<Geometry> read(pieces.size());
    std::vector<size_t> sizes(pieces.size());
    parallel_for(pieces.size(), [&](size_t i) {
      Geometry geometry;  // Local, so that threads share no cache line.
      Item::reserve(geometry, piece_size / Item::usual_size);
      sizes[i] = scan_elements<Item>(pieces[i], geometry);
      read[i] = std::move(geometry);
    });
    for (size_t i = 0; i < pieces.size(); ++i) {
      if (!read[i].vertices.empty() || !read[i].corners.empty()) stretches_.push_back(std::move(read[i]));
      taken += sizes[i];
      if (sizes[i] < pieces[i].size()) return taken;
    }
  }
  return taken;
}

void GeometryReader::add_vertex(const Element& element) {
  add<Vertex>(element);
}

void GeometryReader::add_triangle(const Element& element) {
  add<Triangle>(element);
}

size_t GeometryReader::read_vertices(std::string_view text) {
  return read_run<Vertex>(text);
}

size_t GeometryReader::read_triangles(std::string_view text) {
  return read_run<Triangle>(text);
}

Geometry GeometryReader::finish() {
  std::vector<Geometry> stretches = std::exchange(stretches_, {});
  Geometry whole;
  std::vector<size_t> first_vertex{0}, first_triangle{0};
  size_t with_properties = 0;
  for (Geometry& stretch : stretches) {
    const size_t first = first_triangle.back();
    if (!stretch.properties.empty()) with_properties = first + stretch.properties.size();
    for (auto& [triangle, code, is_prusas] : stretch.painted)
      whole.painted.push_back({first + triangle, std::move(code), is_prusas});
    first_vertex.push_back(first_vertex.back() + stretch.vertices.size());
    first_triangle.push_back(first + stretch.triangle_count());
  }
  whole.vertices.resize(first_vertex.back());
  whole.corners.resize(3 * first_triangle.back());
  whole.properties.resize(with_properties);
  parallel_runs(stretches.size(), 16, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const Geometry& stretch = stretches[i];
      std::ranges::copy(stretch.vertices, whole.vertices.data() + first_vertex[i]);
      std::ranges::copy(stretch.corners, whole.corners.data() + 3 * first_triangle[i]);
      if (!stretch.properties.empty()) std::ranges::copy(stretch.properties, &whole.properties[first_triangle[i]]);
    }
  });
  return whole;
}

}  // namespace farframe::threemf
