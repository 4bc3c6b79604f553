#include "protocol/scene/mesh.h"

#include <algorithm>
#include <map>

#include "protocol/scene/arrays.h"
#include "renderer/scene/polygon_mesh.h"
#include "renderer/scene/shapes.h"
#include "renderer/scene/topology.h"
#include "renderer/scene/triangulate.h"
#include "renderer/scene/vertex_attributes.h"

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
  field.forbid_beside("shape", {"positions", "normals", "uvs", "colors", "indices", "mode", "faces"});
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
  Mesh mesh{.smooth_by_angle = false};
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

Mesh read_indexed(const Field& field, Mesh mesh, MeshArrays& arrays) {
  const auto mode = field.find("mode"), indices = field.find("indices");
  const Topology topology = mode ? mode->choice<Topology>({"triangles", "triangle_strip", "triangle_fan", "lines",
                                                           "line_strip", "line_loop", "points", "polygon"})
                                 : Topology::triangles;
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
  apply_topology(mesh, topology);
  if (is_clockwise(field)) reverse_winding(mesh);
  if (mesh.primitive == Primitive::triangles && mesh.normals.empty() && !mesh.indices.empty()) {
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
  std::map<std::string, size_t> piece_by_material;
  std::vector<FaceList> lists;
  Buffer<uint32_t> triangles;
  for (size_t i = 0; i < faces.size(); ++i) {
    const Field face = faces[i];
    const bool is_bare = face.json().array() != nullptr;
    if (!is_bare) face.allow_keys({"indices", "material", "uvs"});
    const Field indices = is_bare ? face : face.require("indices");
    const Buffer<uint32_t> outline = read_indices(indices, pool.positions.size());
    if (outline.size() < 3) indices.expected("at least 3 indices");
    if (pool.normals.empty()) triangulate(pool.positions, outline, triangles);

    const auto material = face.find("material"), uvs = face.find("uvs");
    const std::string key = material ? key_of(material->json()) : "";
    const auto [entry, is_new] = piece_by_material.try_emplace(key, lists.size());
    if (is_new) {
      lists.emplace_back();
      out.pieces.push_back({nullptr, material ? std::optional(i) : std::nullopt});
    }
    const auto first_uv = static_cast<uint32_t>(pool.uvs[0].size());
    if (uvs) std::ranges::copy(read_uvs(*uvs, outline.size(), "corners"), std::back_inserter(pool.uvs[0]));
    FaceList& list = lists[entry->second];
    list.sizes.push_back(outline.size());
    for (uint32_t n = 0; n < outline.size(); ++n) {
      const uint32_t corner = is_reversed ? outline.size() - 1 - n : n, vertex = outline[corner];
      list.corners.push_back({vertex, uvs ? first_uv + corner : has_vertex_uvs ? vertex : Corner::none, vertex});
    }
  }
  if (pool.normals.empty()) {
    if (is_reversed) std::ranges::reverse(triangles);
    pool.normals = vertex_normals(pool.positions, triangles);
  }
  for (size_t i = 0; i < lists.size(); ++i) out.pieces[i].mesh = finish_mesh(build_mesh(pool, lists[i]), out.warnings);
}

}  // namespace

MeshPieces read_mesh(const Field& field, MeshArrays& arrays) {
  field.allow_keys(
      {"shape", "positions", "normals", "uvs", "colors", "indices", "mode", "faces", "front_face", "uv_projection"});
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
