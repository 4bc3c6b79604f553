#include "renderer/import/cad/step/tessellated.h"

#include <algorithm>

#include "base/limits.h"

namespace farframe::step {
namespace {

bool holds_triangles(const Item& item) {
  return item.is_any({"TRIANGULATED_FACE", "COMPLEX_TRIANGULATED_FACE", "TRIANGULATED_SURFACE_SET",
                      "COMPLEX_TRIANGULATED_SURFACE_SET"});
}

// Lists count from 1.
size_t read_index(const Item& index, size_t count) {
  const double number = index.number();
  if (number < 1 || number > static_cast<double>(count)) index.refuse("names a point that it does not have");
  return static_cast<size_t>(number) - 1;
}

struct Triangles {
  std::optional<Color> color;
  std::vector<glm::dvec3> positions;
  Buffer<glm::vec3> normals;
  Buffer<uint32_t> indices;
};

// Its attributes are a name, coordinates, a count, normals, a link that only a face has, the numbers of the coordinates
// that it uses, and then triangles, or else strips and fans.
void add_face(const Item& face, const Units& units, Triangles& triangles, size_t& corners) {
  const size_t rest = face.type().ends_with("FACE") ? 5 : 4;
  const Item coordinates = face[1][2], normals = face[3], chosen = face[rest];
  const size_t count = chosen.size() > 0 ? chosen.size() : coordinates.size();
  // Faces may share one long list of coordinates, so each takes only those that it uses.
  std::unordered_map<size_t, uint32_t> vertices;
  const auto add_corner = [&](const Item& index) {
    if (++corners > 3 * limits::primitives)
      throw Error(ErrorCode::limit_exceeded, "there are more than {} triangles", limits::primitives);
    const size_t point = read_index(index, count);
    const auto [vertex, is_new] = vertices.try_emplace(point, triangles.positions.size());
    triangles.indices.push_back(vertex->second);
    if (!is_new) return;
    const size_t place = chosen.size() > 0 ? read_index(chosen[point], coordinates.size()) : point;
    triangles.positions.push_back(read_triple(coordinates[place]) * units.millimeters);
    const Item normal = normals[normals.size() == 1 ? 0 : point];
    triangles.normals.emplace_back(normal ? read_triple(normal) : glm::dvec3(0));
  };
  for (const Item& strip : face[rest + 1].items()) {
    for (size_t i = 2; i < strip.size(); ++i) {
      for (const size_t corner : {i - 2 + i % 2, i - 1 - i % 2, i}) add_corner(strip[corner]);
    }
  }
  for (const Item& fan : face[rest + 2].items()) {
    for (size_t i = 2; i < fan.size(); ++i) {
      for (const size_t corner : {size_t{0}, i - 1, i}) add_corner(fan[corner]);
    }
  }
}

}  // namespace

bool is_tessellated(const Item& item) {
  return item.is_any({"TESSELLATED_SOLID", "TESSELLATED_SHELL"}) || holds_triangles(item);
}

std::vector<cad::Patch> read_tessellated(const Item& item, const Units& units, const Styles& styles, size_t& corners) {
  std::vector<Triangles> by_color;
  for (const Item& face : holds_triangles(item) ? std::vector{item} : item[1].items()) {
    if (!holds_triangles(face)) continue;
    const std::optional<Color> color = styles.of(face);
    const auto known = std::ranges::find(by_color, color, &Triangles::color);
    add_face(face, units, known != by_color.end() ? *known : by_color.emplace_back(Triangles{color}), corners);
  }
  std::vector<cad::Patch> patches;
  for (Triangles& triangles : by_color) {
    Mesh mesh{.indices = std::move(triangles.indices)};
    set_positions(mesh, triangles.positions);
    if (std::ranges::count(triangles.normals, glm::vec3(0)) < std::ssize(triangles.normals))
      mesh.normals = std::move(triangles.normals);
    patches.push_back({std::move(mesh), triangles.color});
  }
  return patches;
}

}  // namespace farframe::step
