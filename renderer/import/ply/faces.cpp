#include "renderer/import/ply/faces.h"

#include <numeric>

#include "base/parallel.h"
#include "renderer/geometry/triangulate.h"
#include "renderer/import/ply/colors.h"

namespace farframe::ply {
namespace {

struct Block {
  Faces triangles, lines{Primitive::lines};
  // Rows that were plain triangles go straight to their place among the element's corners.
  std::span<const uint32_t> placed;
  size_t left_out = 0;

  std::span<const uint32_t> corners(Faces Block::*list) const {
    return list == &Block::triangles && !placed.empty() ? placed : (this->*list).corners;
  }
};

class BlockReader {
 public:
  BlockReader(const Table& table, const Element& element, std::span<const glm::vec3> positions, bool wants_uvs,
              Block& block)
      : table_(table),
        element_(element),
        positions_(positions),
        block_(block),
        has_colors_(has_colors(table)),
        has_uvs_(wants_uvs && element.has(Role::corner_uvs)),
        has_textures_(wants_uvs && element.has(Role::texture_number)) {}

  // `places` has room for three corners a row.
  void read(std::span<uint32_t> places) {
    const Table::Column& corners = table_[Role::corners];
    if (!element_.has(Role::corners)) return read_edges();
    const bool is_strip = element_.name == "tristrips";
    if (!is_strip && !has_colors_ && !has_uvs_ && !has_textures_ &&
        std::ranges::all_of(corners.sizes, [](uint32_t size) { return size == 3; })) {
      return place(corners.values, places.subspan(3 * table_.first_row, 3 * table_.rows));
    }
    const Table::Column& uvs = table_[Role::corner_uvs];
    for (size_t first = 0, first_uv = 0; row_ < table_.rows; first += corners.sizes[row_++]) {
      const auto outline = std::span(corners.values).subspan(first, corners.sizes[row_]);
      if (has_uvs_) {
        uvs_ = std::span(uvs.values).subspan(first_uv, uvs.sizes[row_]);
        first_uv += uvs_.size();
      }
      is_strip ? read_strips(outline) : read_polygon(outline);
    }
  }

 private:
  bool is_vertex(double index) const { return index >= 0 && index < static_cast<double>(std::ssize(positions_)); }

  [[noreturn]] void fail(double index, size_t row) const {
    throw Error(ErrorCode::invalid_model, "{} {} names vertex {}, but the file has {}, numbered from 0", element_.name,
                table_.first_row + row, index, positions_.size());
  }

  uint32_t vertex(double index) const {
    if (!is_vertex(index)) fail(index, row_);
    return static_cast<uint32_t>(index);
  }

  void place(std::span<const double> indices, std::span<uint32_t> places) {
    for (size_t i = 0; i < places.size(); ++i) {
      if (!is_vertex(indices[i])) fail(indices[i], i / 3);
      places[i] = static_cast<uint32_t>(indices[i]);
    }
    block_.placed = places;
  }

  // Adds the triangle or line that joins these corners of `outline`.
  void add(std::span<const double> outline, std::initializer_list<size_t> corners) {
    Faces& faces = corners.size() == 3 ? block_.triangles : block_.lines;
    for (const size_t corner : corners) {
      faces.corners.push_back(vertex(outline[corner]));
      if (has_uvs_)
        faces.uvs.push_back(2 * corner + 1 < uvs_.size() ? glm::vec2(uvs_[2 * corner], uvs_[2 * corner + 1])
                                                         : glm::vec2(0));
    }
    if (has_colors_) faces.colors.push_back(raw_color(table_, row_));
    if (has_textures_) {
      const double number = table_.at(Role::texture_number, row_);
      faces.textures.push_back(number >= 0 && number < UINT32_MAX ? static_cast<uint32_t>(number) : UINT32_MAX);
    }
  }

  void read_edges() {
    for (; row_ < table_.rows; ++row_)
      add(std::array{table_.at(Role::edge_start, row_), table_.at(Role::edge_end, row_)}, {0, 1});
  }

  void read_polygon(std::span<const double> outline) {
    if (outline.size() == 3) return add(outline, {0, 1, 2});
    if (outline.size() == 2) return add(outline, {0, 1});
    block_.left_out += outline.size() < 2;
    points_.clear();
    for (const double index : outline) points_.push_back(positions_[vertex(index)]);
    order_.resize(outline.size());
    std::iota(order_.begin(), order_.end(), 0);
    filling_.clear();
    triangulate(points_, order_, filling_);
    for (size_t i = 0; i < filling_.size(); i += 3) add(outline, {filling_[i], filling_[i + 1], filling_[i + 2]});
  }

  // A strip ends at -1. Repeated vertices join strips with triangles that have no area. A scan's one row may hold all
  // its strips, so plain ones get a shortcut.
  void read_strips(std::span<const double> strips) {
    const bool is_plain = !has_colors_ && !has_uvs_ && !has_textures_;
    Buffer<uint32_t>& corners = block_.triangles.corners;
    size_t filled = corners.size();
    if (is_plain) corners.resize(filled + 3 * strips.size());
    for (size_t i = 0, length = 0; i < strips.size(); ++i) {
      length = strips[i] == -1 || strips[i] == UINT32_MAX ? 0 : length + 1;
      if (length < 3 || strips[i] == strips[i - 1] || strips[i] == strips[i - 2] || strips[i - 1] == strips[i - 2])
        continue;
      const size_t first = i - 1 - length % 2, second = i - 2 + length % 2;
      if (!is_plain) {
        add(strips, {first, second, i});
        continue;
      }
      corners[filled++] = vertex(strips[first]);
      corners[filled++] = vertex(strips[second]);
      corners[filled++] = vertex(strips[i]);
    }
    if (is_plain) corners.resize(filled);
  }

  const Table& table_;
  const Element& element_;
  std::span<const glm::vec3> positions_;
  Block& block_;
  bool has_colors_, has_uvs_, has_textures_;
  size_t row_ = 0;
  std::span<const double> uvs_;  // Of the current row.
  Buffer<glm::vec3> points_;
  Buffer<uint32_t> order_, filling_;
};

bool are_all_below(std::span<const uint32_t> indices, size_t limit) {
  // A negative index is a large one here.
  const auto end = static_cast<uint32_t>(std::min<size_t>(limit, INT32_MAX));
  bool is_any_past = false;
  for (size_t i = 0; i < indices.size(); i += 3)
    is_any_past |= std::max({indices[i], indices[i + 1], indices[i + 2]}) >= end;
  return !is_any_past;
}

// Joins one list of every block.
Faces join(const std::vector<Block>& blocks, Faces Block::*list) {
  Faces joined{(Block{}.*list).primitive};
  const auto size = static_cast<size_t>(joined.primitive);
  std::vector<size_t> starts{0};
  for (const Block& block : blocks) starts.push_back(starts.back() + block.corners(list).size() / size);
  joined.corners.resize(starts.back() * size);
  for (const Block& block : blocks) {
    if (!(block.*list).uvs.empty()) joined.uvs.resize(joined.corners.size());
    if (!(block.*list).colors.empty()) joined.colors.resize(starts.back(), Color(NAN));
    if (!(block.*list).textures.empty()) joined.textures.resize(starts.back());
  }
  parallel_for(blocks.size(), [&](size_t i) {
    const auto copy = [&](const auto& from, auto& to, size_t per_face) {
      if (!from.empty()) std::ranges::copy(from, &to[starts[i] * per_face]);
    };
    const Faces& faces = blocks[i].*list;
    copy(blocks[i].corners(list), joined.corners, size);
    copy(faces.uvs, joined.uvs, size);
    copy(faces.colors, joined.colors, 1);
    copy(faces.textures, joined.textures, 1);
  });
  return joined;
}

}  // namespace

std::vector<Faces> read_faces(const Body& body, const Layout& layout, size_t element_index,
                              std::span<const glm::vec3> positions, Warnings& warnings) {
  const Element& element = layout.elements[element_index];
  std::vector<Block> blocks(body.block_count(element_index));
  Buffer<uint32_t> places(3 * element.count);
  const bool has_only_corners = element.has(Role::corners) && element.name != "tristrips" &&
                                std::ranges::all_of(element.properties, [](const Property& property) {
                                  return property.role == Role::corners || property.role == Role::unused;
                                });
  parallel_for(blocks.size(), [&](size_t i) {
    const std::span<const uint32_t> copied =
        has_only_corners ? body.copy_triangles(element_index, i, places) : std::span<uint32_t>();
    if (!copied.empty() && are_all_below(copied, positions.size())) {
      blocks[i].placed = copied;
      return;
    }
    BlockReader(body.decode(element_index, i), element, positions, !layout.textures.empty(), blocks[i]).read(places);
  });
  std::vector<Faces> lists;
  if (std::ranges::none_of(blocks, [](const Block& block) { return block.placed.empty(); })) {
    lists.push_back({.corners = std::move(places)});
    return lists;
  }

  size_t left_out = 0;
  for (const Block& block : blocks) left_out += block.left_out;
  if (left_out > 0) warnings.add("invalid_faces", "left out {} faces with under two corners", left_out);
  for (const auto list : {&Block::triangles, &Block::lines}) {
    if (Faces faces = join(blocks, list); !faces.corners.empty()) lists.push_back(std::move(faces));
  }
  constexpr size_t run = 1 << 14;
  std::vector<std::span<Color>> color_runs;
  for (Faces& faces : lists) {
    for (size_t i = 0; i < faces.colors.size(); i += run)
      color_runs.emplace_back(&faces.colors[i], std::min(run, faces.colors.size() - i));
  }
  convert_colors(color_runs, element);
  return lists;
}

}  // namespace farframe::ply
