#include "protocol/scene/mesh.h"

#include <algorithm>
#include <map>

#include "protocol/scene/arrays.h"
#include "renderer/geometry/even_odd.h"
#include "renderer/geometry/polygon_mesh.h"
#include "renderer/geometry/shapes.h"
#include "renderer/geometry/topology.h"
#include "renderer/geometry/triangulate.h"
#include "renderer/geometry/vertex_attributes.h"

namespace farframe {
namespace {

enum class Winding { ccw, cw };

bool is_clockwise(const Field& field) {
  const auto front_face = field.find("front_face");
  return front_face && front_face->choice<Winding>({"ccw", "cw"}) == Winding::cw;
}

void project_uvs(const Field& projection, Mesh& mesh) {
  constexpr int axes[3][2] = {{0, 1}, {0, 2}, {1, 2}};
  const auto [u, v] = axes[projection.choice<int>({"xy", "xz", "yz"})];
  mesh.uvs[0] = projected_uvs(mesh.positions, u, v);
}

MeshPtr read_shape(const Field& field, Warnings& warnings) {
  field.forbid_beside("shape", {"positions", "normals", "uvs", "colors", "indices", "mode", "faces", "crease_angle"});
  const auto shape = field.require("shape").choice<Shape>({"box", "plane", "sphere", "cylinder", "cone"});
  const auto projection = field.find("uv_projection");
  if (!projection && !is_clockwise(field)) {
    static std::array<MeshPtr, 5> plain;
    MeshPtr& shared = plain[static_cast<size_t>(shape)];
    return shared ? shared : shared = finish_mesh(make_shape(shape), warnings);
  }
  Mesh mesh = make_shape(shape);
  if (projection) project_uvs(*projection, mesh);
  if (is_clockwise(field)) reverse_winding(mesh);
  return finish_mesh(std::move(mesh), warnings);
}

Buffer<glm::vec2> read_vertex_uvs(const Field& field, size_t count) {
  return read_uvs(field, count, "vertices");
}

Mesh read_vertices(const Field& field, MeshArrays& arrays) {
  if (!field.find("positions")) field.fail(R"(a mesh needs "positions" or a "shape")");
  Mesh mesh{.smooth_by_angle = false, .is_drawn_as_given = true};
  if (field.find("crease_angle")) {
    field.forbid_beside("crease_angle", {"normals"});
    field.read("crease_angle", mesh.crease_angle, 0, 180);
    mesh.smooth_by_angle = true;
  }
  set_positions(mesh, read_positions(field.require("positions")));
  const size_t count = mesh.positions.size();
  if (const auto normals = field.find("normals")) mesh.normals = arrays.get(*normals, count, read_normals);
  if (const auto colors = field.find("colors")) mesh.colors = arrays.get(*colors, count, read_colors);
  if (const auto uvs = field.find("uvs")) {
    field.forbid_beside("uvs", {"uv_projection"});
    mesh.uvs[0] = arrays.get(*uvs, count, read_vertex_uvs);
  }
  if (const auto projection = field.find("uv_projection")) project_uvs(*projection, mesh);
  return mesh;
}

void check_count(const Field& list, size_t count, Topology topology) {
  using enum Topology;
  const size_t multiple = topology == triangles ? 3 : topology == lines ? 2 : 1;
  const size_t fewest = topology == points                                                     ? 1
                        : topology == lines || topology == line_strip || topology == line_loop ? 2
                                                                                               : 3;
  if (count % multiple != 0) {
    list.fail("found {} corners, which is not {} for each {}; check the list, or give another \"mode\"", count,
              multiple, topology == lines ? "line" : "triangle");
  }
  if (count > 0 && count < fewest) list.fail("this mode needs at least {} corners, but found {}", fewest, count);
}

// Appends a polygon's triangles. If it crosses itself, they get vertices of their own in the pool, `corners` becomes
// theirs, and the result is true.
bool fill_polygon(Mesh& pool, std::vector<Corner>& corners, Buffer<uint32_t>& triangles) {
  Buffer<uint32_t> outline(corners.size());
  std::ranges::transform(corners, outline.begin(), &Corner::position);
  const size_t first = triangles.size();
  triangulate(pool.positions, outline, triangles);
  const auto crossed = fill_if_crossed(pool.positions, outline, std::span(triangles).subspan(first));
  if (!crossed) return false;
  triangles.resize(first);
  const std::vector<Corner> given = std::exchange(corners, {});
  for (const OutlinePoint& point : *crossed) {
    const auto add_to = [&](auto& values, uint32_t Corner::*index) {
      if (values.empty() || given[0].*index == Corner::none) return Corner::none;
      values.push_back(glm::mix(values[given[point.from].*index], values[given[point.to].*index], point.share));
      return static_cast<uint32_t>(values.size() - 1);
    };
    const uint32_t vertex = triangles.emplace_back(add_to(pool.positions, &Corner::position));
    add_to(pool.colors, &Corner::position);
    add_to(pool.normals, &Corner::normal);
    corners.push_back({vertex, add_to(pool.uvs[0], &Corner::uv), vertex});
  }
  return true;
}

void fill_only_polygon(Mesh& mesh) {
  std::vector<Corner> corners;
  for (const uint32_t vertex : all_indices(mesh)) corners.push_back({vertex, vertex, vertex});
  mesh.indices.clear();
  fill_polygon(mesh, corners, mesh.indices);
  // No indices would mean every vertex.
  if (mesh.indices.empty()) mesh = {};
}

Mesh read_indexed(const Field& field, Mesh mesh, MeshArrays& arrays) {
  const auto mode = field.find("mode"), indices = field.find("indices");
  const int chosen = mode ? mode->choice<int>({"triangles", "triangle_strip", "triangle_fan", "lines", "line_strip",
                                               "line_loop", "points", "polygon"})
                          : 0;
  const bool is_polygon = chosen > static_cast<int>(Topology::points);
  const Topology topology = is_polygon ? Topology::triangle_fan : static_cast<Topology>(chosen);
  if (indices) {
    mesh.indices = arrays.get(*indices, mesh.positions.size(), read_indices);
    if (mesh.indices.empty()) return {};
    const bool has_tuples = indices->json().depth() == 2;
    const size_t corners = topology == Topology::triangles ? 3 : topology == Topology::lines ? 2 : 0;
    if (has_tuples && corners != 0 && (*indices)[0].size() != corners) {
      (*indices)[0].expected(fmt::format("a list of {} indices; polygons go in \"faces\"", corners));
    }
  }
  check_count(indices ? *indices : field.require("positions"), mesh.corner_count(), topology);
  is_polygon ? fill_only_polygon(mesh) : apply_topology(mesh, topology);
  if (is_clockwise(field)) reverse_winding(mesh);
  if (mesh.primitive == Primitive::triangles && mesh.normals.empty() && !mesh.indices.empty() && !mesh.crease_angle) {
    mesh.normals = vertex_normals(mesh.positions, mesh.indices);
  }
  return mesh;
}

// Equal for materials that are written alike. A long one may be a patch's copies of copies, too vast to write out.
std::string key_of(const Json& material) {
  constexpr size_t longest_compared = 16 << 10;
  if (material.string()) return '"' + *material.string();
  return material.weight() <= longest_compared ? material.dump() : fmt::format("at {}", material.identity());
}

void read_faces(const Field& field, Mesh pool, MeshPieces& out) {
  field.forbid_beside("faces", {"indices", "mode"});
  const Field faces = field.require("faces");
  const bool has_vertex_uvs = !pool.uvs[0].empty(), is_reversed = is_clockwise(field);
  const size_t given_vertices = pool.positions.size();
  std::map<std::string, size_t> piece_by_material;
  std::vector<FaceList> lists;
  Buffer<uint32_t> triangles;
  for (size_t i = 0; i < faces.size(); ++i) {
    const Field face = faces[i];
    const bool is_bare = face.json().array() != nullptr;
    if (!is_bare) face.allow_keys({"indices", "material", "uvs"});
    const Field indices = is_bare ? face : face.require("indices");
    const Buffer<uint32_t> outline = read_indices(indices, given_vertices);
    if (outline.size() < 3) indices.expected("at least 3 indices");

    const auto material = face.find("material"), uvs = face.find("uvs");
    const std::string key = material ? key_of(material->json()) : "";
    const auto [entry, is_new] = piece_by_material.try_emplace(key, lists.size());
    if (is_new) {
      lists.emplace_back();
      out.pieces.push_back({nullptr, material ? std::optional(i) : std::nullopt});
    }
    const auto first_uv = static_cast<uint32_t>(pool.uvs[0].size());
    if (uvs) std::ranges::copy(read_uvs(*uvs, outline.size(), "corners"), std::back_inserter(pool.uvs[0]));
    std::vector<Corner> corners;
    for (uint32_t n = 0; n < outline.size(); ++n)
      corners.push_back({outline[n], uvs ? first_uv + n : has_vertex_uvs ? outline[n] : Corner::none, outline[n]});
    const bool is_one_polygon = indices.blame([&] { return !fill_polygon(pool, corners, triangles); });
    if (is_reversed) std::ranges::reverse(corners);
    FaceList& list = lists[entry->second];
    list.corners.insert(list.corners.end(), corners.begin(), corners.end());
    list.sizes.insert(list.sizes.end(), is_one_polygon ? 1 : corners.size() / 3, is_one_polygon ? corners.size() : 3);
  }
  if (pool.normals.empty() && !pool.crease_angle) {
    if (is_reversed) std::ranges::reverse(triangles);
    pool.normals = vertex_normals(pool.positions, triangles);
  }
  for (size_t i = 0; i < lists.size(); ++i) out.pieces[i].mesh = finish_mesh(build_mesh(pool, lists[i]), out.warnings);
}

}  // namespace

MeshPieces read_mesh(const Field& field, MeshArrays& arrays) {
  field.allow_keys({"shape", "positions", "normals", "uvs", "colors", "indices", "mode", "faces", "front_face",
                    "uv_projection", "crease_angle"});
  MeshPieces read;
  if (field.find("shape")) {
    read.pieces.push_back({read_shape(field, read.warnings)});
  } else if (field.find("faces")) {
    read_faces(field, read_vertices(field, arrays), read);
  } else {
    read.pieces.push_back({finish_mesh(read_indexed(field, read_vertices(field, arrays), arrays), read.warnings)});
  }
  return read;
}

}  // namespace farframe
