#include "renderer/import/fbx/geometry.h"

#include <algorithm>

namespace farframe::fbx {
namespace {

// The last index of each polygon or line is stored as its complement.
std::vector<dcc::Outline> read_outlines(std::span<const double> indices, Buffer<uint32_t>& points) {
  std::vector<dcc::Outline> outlines;
  points.resize(indices.size());
  for (uint32_t corner = 0, first = 0; corner < indices.size(); ++corner) {
    const bool is_last = indices[corner] < 0;
    points[corner] = dcc::to_index(is_last ? -1 - indices[corner] : indices[corner]);
    if (!is_last && corner + 1 < indices.size()) continue;
    outlines.push_back({first, corner + 1 - first});
    first = corner + 1;
  }
  return outlines;
}

// A layer element has a value, or the index of one, for each corner, each point, each polygon, or the whole.
dcc::CornerAttribute read_attribute(const Record& element, const std::string& name, size_t width,
                                    std::span<const uint32_t> points, std::span<const dcc::Outline> polygons,
                                    const Document& document) {
  const std::string_view mapping = element["MappingInformationType"].text();
  const dcc::Table table{std::make_shared<const Buffer<double>>(document.array(element[name])), width};
  if (table.size() == 0 || mapping == "NoMappingInformation") return {};
  const bool is_indexed = element["ReferenceInformationType"].text() != "Direct";
  const Record& index_record = element[name == "Colors" ? "ColorIndex" : name + "Index"];
  const Buffer<double> indices = is_indexed ? document.array(index_record) : Buffer<double>();
  const bool by_point = mapping.starts_with("ByVert") || mapping == "ByControlPoint";
  const bool by_polygon = mapping == "ByPolygon", all_same = mapping == "AllSame";
  document.budget().spend(points.size() * sizeof(uint32_t));
  Buffer<uint32_t> items(points.size());
  for (uint32_t polygon = 0; polygon < polygons.size(); ++polygon) {
    for (uint32_t corner = polygons[polygon].first, end = corner + polygons[polygon].size; corner < end; ++corner) {
      const uint32_t at = by_point ? points[corner] : by_polygon ? polygon : all_same ? 0 : corner;
      items[corner] = indices.empty() ? at : at < indices.size() ? dcc::to_index(indices[at]) : dcc::no_index;
    }
  }
  return {std::string(element["Name"].text()), table, std::move(items)};
}

}  // namespace

Geometry read_geometry(const Object& object, const Document& document, Warnings& warnings) {
  const Record& record = *object.record;
  if (object.subclass.find("Nurbs") != std::string_view::npos || object.subclass == "Patch")
    warnings.add("unsupported", "left out free-form curves and surfaces");
  const bool is_line = object.subclass == "Line";
  const auto coordinates =
      std::make_shared<const Buffer<double>>(document.array(record[is_line ? "Points" : "Vertices"]));
  Geometry geometry{dcc::Table{coordinates, 3}.points()};

  const auto corners = std::make_shared<dcc::Corners>();
  const std::vector<dcc::Outline> outlines =
      read_outlines(document.array(record[is_line ? "PointsIndex" : "PolygonVertexIndex"]), corners->points);
  const auto attribute = [&](const Record& element, const std::string& name, size_t width) {
    return read_attribute(element, name, width, corners->points, outlines, document);
  };
  corners->normals = attribute(record["LayerElementNormal"], "Normals", 3);
  corners->colors = attribute(record["LayerElementColor"], "Colors", 4);
  for (const Record& element : record.children) {
    if (element.name != "LayerElementUV") continue;
    if (auto uvs = attribute(element, "UV", 2); !uvs.items.empty()) corners->uv_sets.push_back(std::move(uvs));
  }

  const Record& assignment = record["LayerElementMaterial"];
  const Buffer<double> materials = document.array(assignment["Materials"]);
  const bool all_same = assignment["MappingInformationType"].text() == "AllSame";
  const Buffer<double> invisible = document.array(record["LayerElementHole"]["Hole"]);
  for (size_t i = 0; i < outlines.size(); ++i) {
    if (i < invisible.size() && invisible[i] != 0) continue;
    const uint32_t material =
        materials.empty() ? 0 : dcc::to_index(materials[all_same || i >= materials.size() ? 0 : i]);
    const auto primitive = is_line ? Primitive::lines : static_cast<Primitive>(std::min(outlines[i].size, 3u));
    dcc::FaceGroup& group = geometry.groups[{material, primitive}];
    if (!group.corners) group = {corners, primitive};
    group.outlines.push_back(outlines[i]);
  }
  return geometry;
}

}  // namespace farframe::fbx
