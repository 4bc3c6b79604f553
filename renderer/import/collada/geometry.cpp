#include "renderer/import/collada/geometry.h"

#include <algorithm>

namespace farframe::collada {
namespace {

// Reads <triangles>, <polylist> and their like. Each corner is a row of indices, with a column for each offset.
class PrimitiveReader {
 public:
  PrimitiveReader(const Element& element, Document& document, Warnings& warnings)
      : element_(element), inputs_(element.all("input")), document_(document), warnings_(warnings) {
    for (const Element* input : inputs_) width_ = std::max(width_, size_t{1} + whole_number(*input, "offset"));
  }

  dcc::FaceGroup read(const Element& vertices) {
    const std::string_view kind = element_.name;
    if (kind == "triangles" || kind == "polylist" || kind == "lines") {
      for (const Element* list : element_.all("p")) add_rows(document_.numbers(*list));
      divide_rows(kind == "lines" ? 2 : 3, document_.numbers(element_["vcount"]));
    } else if (kind == "tristrips" || kind == "trifans") {
      for (const Element* list : element_.all("p")) add_triangles(document_.numbers(*list), kind == "trifans");
      divide_rows(3, {});
    } else {
      add_outlines(element_);
    }
    const auto corners = std::make_shared<dcc::Corners>();
    corners->points = column(whole_number(Document::input(element_, "VERTEX"), "offset"));
    for (const Element* input : inputs_) add_attribute(*input, whole_number(*input, "offset"), *corners);
    for (const Element* input : vertices.all("input"))
      add_attribute(*input, whole_number(Document::input(element_, "VERTEX"), "offset"), *corners);
    return {corners, kind.starts_with("line") ? Primitive::lines : Primitive::triangles, std::move(outlines_)};
  }

 private:
  uint32_t row_count() const { return static_cast<uint32_t>(rows_.size() / width_); }

  void add_rows(std::span<const double> indices) {
    const size_t start = rows_.size(), count = indices.size() / width_ * width_;
    rows_.resize(start + count);
    std::ranges::transform(indices.first(count), rows_.data() + start, dcc::to_index);
  }

  void divide_rows(uint32_t usual_size, std::span<const double> sizes) {
    const uint32_t count = row_count();
    for (uint32_t first = 0; first < count && (sizes.empty() || outlines_.size() < sizes.size());) {
      const uint32_t size = sizes.empty() ? usual_size : dcc::to_index(sizes[outlines_.size()]);
      if (size > count - first) return warnings_.add("invalid_part", "left out faces whose indices are cut short");
      outlines_.push_back({first, size});
      first += size;
    }
  }

  void add_triangles(std::span<const double> indices, bool is_fan) {
    for (size_t last = 2; last < indices.size() / width_; ++last) {
      // Every other triangle of a strip runs the other way.
      const size_t swap = is_fan ? 0 : last % 2;
      for (const size_t row : {is_fan ? 0 : last - 2 + swap, last - 1 - swap, last})
        add_rows(indices.subspan(row * width_, width_));
    }
  }

  void add_outlines(const Element& parent) {
    for (const Element& child : parent.children) {
      if (child.name == "ph") add_outlines(child);
      if (child.name != "p" && child.name != "h") continue;
      const uint32_t first = row_count();
      add_rows(document_.numbers(child));
      outlines_.push_back({first, row_count() - first, child.name == "h"});
    }
  }

  Buffer<uint32_t> column(size_t offset) const {
    Buffer<uint32_t> indices(row_count());
    document_.budget().spend(indices.size() * sizeof(uint32_t));
    for (size_t row = 0; row < indices.size(); ++row) indices[row] = rows_[row * width_ + offset];
    return indices;
  }

  void add_attribute(const Element& input, size_t offset, dcc::Corners& corners) {
    const std::string_view semantic = input.attribute("semantic");
    const bool is_uv = semantic == "TEXCOORD" || semantic == "UV";
    dcc::CornerAttribute* only = semantic == "NORMAL"  ? &corners.normals
                                 : semantic == "COLOR" ? &corners.colors
                                                       : nullptr;
    if (!is_uv && (!only || !only->items.empty())) return;
    const dcc::Table table = document_.table(input);
    if (table.size() == 0) return;
    document_.budget().spend(sizeof(dcc::CornerAttribute));
    const uint32_t set = whole_number(input, "set", corners.uv_sets.size());
    (is_uv ? corners.uv_sets.emplace_back() : *only) = dcc::CornerAttribute{std::to_string(set), table, column(offset)};
  }

  const Element& element_;
  std::vector<const Element*> inputs_;
  Document& document_;
  Warnings& warnings_;
  size_t width_ = 1;
  Buffer<uint32_t> rows_;
  std::vector<dcc::Outline> outlines_;
};

}  // namespace

Buffer<glm::dvec3> read_points(const Element& element, Document& document) {
  dcc::Table table = document.table(Document::input(element["mesh"]["vertices"], "POSITION"));
  // Where the accessor is missing or says nothing.
  if (table.stride == 1) table.stride = 3;
  document.budget().spend(table.size() * sizeof(glm::dvec3));
  return table.points();
}

Geometry read_geometry(const Element& element, Document& document, Warnings& warnings) {
  constexpr std::string_view kinds[] = {"triangles", "polylist", "polygons",  "tristrips",
                                        "trifans",   "lines",    "linestrips"};
  if (element["spline"] || element["brep"]) warnings.add("unsupported", "left out free-form curves and surfaces");
  Geometry geometry{read_points(element, document)};
  const Element &mesh = element["mesh"], &vertices = mesh["vertices"];
  for (const Element& child : mesh.children) {
    if (std::ranges::find(kinds, child.name) == std::end(kinds)) continue;
    dcc::FaceGroup faces = PrimitiveReader(child, document, warnings).read(vertices);
    if (!faces.outlines.empty()) geometry.groups.push_back({child.attribute("material"), std::move(faces)});
  }
  return geometry;
}

}  // namespace farframe::collada
