#include "renderer/import/gltf/primitive.h"

#include <atomic>

#include "base/parallel.h"
#include "renderer/geometry/topology.h"

namespace farframe::gltf {
namespace {

Topology topology_of(const Json& mode) {
  using enum Topology;
  constexpr Topology modes[] = {points, lines, line_loop, line_strip, triangles, triangle_strip, triangle_fan};
  return mode ? modes[mode.index(std::size(modes))] : triangles;
}

// The attributes for Mesh::uvs. A name is empty where the material needs none.
std::array<std::string, 2> uv_names_of(const Surface& surface) {
  std::array<std::string, 2> names;
  for (size_t i = 0; i < surface.uv_sets.size(); ++i) names[i] = fmt::format("TEXCOORD_{}", surface.uv_sets[i]);
  return names;
}

bool uses_tangents(const Surface& surface) {
  const Material* material = surface.material.get();
  return material && (material->texture(TextureSlot::normal).image ||
                      material->texture(TextureSlot::clearcoat_normal).image || material->anisotropy > 0);
}

void read_attributes(const Vertices& vertices, std::span<const std::string, 2> uv_names, Mesh& mesh,
                     Warnings& warnings) {
  mesh.positions = vertices.read<glm::vec3>(vertices.attribute("POSITION", 3));
  read_or_leave_out("a mesh's normals", warnings, [&] {
    if (vertices.has("NORMAL")) mesh.normals = vertices.read<glm::vec3>(vertices.attribute("NORMAL", 3));
  });
  read_or_leave_out("a mesh's colours", warnings, [&] {
    if (!vertices.has("COLOR_0")) return;
    Accessor colors = vertices.attribute("COLOR_0", 3);
    colors.normalized = true;  // Whole-number colours can be nothing else, but not every exporter says so.
    mesh.colors = vertices.read<Color>(colors);
  });
  for (size_t set = 0; set < 2 && !uv_names[set].empty(); ++set) {
    read_or_leave_out("a mesh's texture coordinates", warnings,
                      [&] { mesh.uvs[set] = vertices.read<glm::vec2>(vertices.attribute(uv_names[set], 2)); });
  }
}

template <class T>
void replace_non_finite(Buffer<T>& values, T replacement, std::string_view what, Warnings& warnings) {
  std::atomic<bool> is_any_bad = false;
  parallel_runs(values.size(), 1 << 16, [&](size_t begin, size_t end) {
    for (T& value : std::span(values).subspan(begin, end - begin)) {
      if (is_finite(value)) continue;
      value = replacement;
      is_any_bad = true;
    }
  });
  if (!is_any_bad) return;
  warnings.add("invalid_vertices", "replaced {} that were NaN or infinite", what);
}

void tidy_attributes(const Surface& surface, Mesh& mesh, Warnings& warnings) {
  replace_non_finite(mesh.normals, glm::vec3(0), "normals", warnings);
  replace_non_finite(mesh.colors, Color(1), "colours", warnings);
  for (Buffer<glm::vec2>& uvs : mesh.uvs) {
    replace_non_finite(uvs, glm::vec2(0), "texture coordinates", warnings);
    for (glm::vec2& uv : uvs) uv.y = 1 - uv.y;
  }
  // glTF's default material is opaque, and ours is not.
  if (!surface.material) {
    for (Color& color : mesh.colors) color.a = 1;
  }
}

}  // namespace

MeshPtr read_primitive(const Json& primitive, const Surface& surface, const Deformation& deformation, Storage& storage,
                       Warnings& warnings) {
  Vertices vertices(primitive, storage);
  Mesh mesh{.indices = vertices.take_indices(), .smooth_by_angle = false, .is_drawn_as_given = true};
  const auto uv_names = uv_names_of(surface);
  read_attributes(vertices, uv_names, mesh, warnings);
  // A mesh that bends takes its tangents from its triangles instead.
  if (uses_tangents(surface) && vertices.has("TANGENT") && !mesh.normals.empty() && !deformation.skin &&
      deformation.morph_weights.empty()) {
    read_or_leave_out("a mesh's tangents", warnings,
                      [&] { mesh.tangents = vertices.read<glm::vec4>(vertices.attribute("TANGENT", 4)); });
  }
  apply_morph_targets(primitive, vertices, deformation.morph_weights, uv_names, mesh);
  if (deformation.skin) apply_skin(vertices, deformation, mesh, warnings);
  tidy_attributes(surface, mesh, warnings);
  apply_topology(mesh, vertices.is_draco_mesh() ? Topology::triangles : topology_of(primitive["mode"]));
  // A skinned mesh leaves its node, so the renderer can't see that the node mirrors it.
  if (determinant(deformation.node_to_model) < 0) reverse_winding(mesh);
  try {
    return finish_mesh(std::move(mesh), warnings);
  } catch (const Error& error) {
    throw Error(error.code(), "in the glTF file's {}, {}", primitive.place(), error.what());
  }
}

PrimitiveKey key_of(const Json& primitive, const Surface& surface) {
  const Json attributes = primitive["attributes"];
  const auto uv_names = uv_names_of(surface);
  const auto number = [](const Json& value) { return value.whole(SIZE_MAX); };
  return {number(attributes["POSITION"]),
          number(attributes["NORMAL"]),
          number(attributes["COLOR_0"]),
          number(attributes[uses_tangents(surface) ? "TANGENT" : ""]),
          number(attributes[uv_names[0]]),
          number(attributes[uv_names[1]]),
          number(primitive["indices"]),
          number(primitive["mode"]),
          number(primitive.extension("KHR_draco_mesh_compression")["bufferView"]),
          surface.material ? surface.uv_sets.size() : SIZE_MAX};
}

}  // namespace farframe::gltf
