#include "renderer/import/ply/vertices.h"

#include "base/parallel.h"
#include "renderer/import/ply/colors.h"

namespace farframe::ply {
namespace {

// Fills the table's stretch of `to`, unless that is empty, from the columns that start at `first`.
template <int N, class T>
void gather(const Table& table, Role first, Buffer<glm::vec<N, T>>& to) {
  for (int axis = 0; axis < N && !to.empty(); ++axis) {
    const Buffer<double>& from = (&table[first])[axis].values;
    glm::vec<N, T>* out = &to[table.first_row];
    for (size_t row = 0; row < table.rows; ++row) out[row][axis] = from.empty() ? 0 : static_cast<T>(from[row]);
  }
}

// A splat's colour is the constant term of its spherical harmonics. Its alpha is left as a logit.
Color raw_splat_color(const Table& table, size_t row) {
  constexpr double harmonic = 0.28209479177387814;
  const glm::dvec3 terms{table.at(Role::splat_red, row), table.at(Role::splat_green, row),
                         table.at(Role::splat_blue, row)};
  return {clamp(0.5 + harmonic * terms, 0.0, 1.0),
          table[Role::splat_opacity].values.empty() ? 0 : table.at(Role::splat_opacity, row)};
}

// As solid points, the faint splats that tint the air would hide the subject.
void keep_solid_splats(Mesh& mesh, Warnings& warnings) {
  constexpr float faintest_logit = -2;
  for (size_t i = 0; i < mesh.colors.size(); ++i) {
    if (std::exchange(mesh.colors[i].a, 1) >= faintest_logit) mesh.indices.push_back(static_cast<uint32_t>(i));
  }
  warnings.add("unsupported", "drew Gaussian splats as plain points, without the faintest");
}

}  // namespace

Mesh read_vertices(const Body& body, const Layout& layout, size_t element_index, Warnings& warnings) {
  using enum Role;
  const Element& element = layout.elements[element_index];
  if (!element.has(x, y)) {
    throw Error(ErrorCode::invalid_model,
                "the PLY file's vertices have no x and y; if it holds compressed splats, export them uncompressed");
  }
  const bool is_colored = element.has(red, green, blue);
  const bool is_splat = !is_colored && element.has(splat_red, splat_green, splat_blue);
  const bool fits_floats = layout.encoding != Encoding::text && element.find(x)->type == Type::float32;

  Mesh mesh{.primitive = Primitive::points};
  Buffer<glm::dvec3> precise(fits_floats ? 0 : element.count);
  if (fits_floats) mesh.positions.resize(element.count);
  if (element.has(normal_x, normal_y, normal_z) && !is_splat) mesh.normals.resize(element.count);
  if (element.has(u, v)) mesh.uvs[0].resize(element.count);
  if (is_colored || is_splat) mesh.colors.resize(element.count);
  std::vector<std::span<Color>> color_runs(body.block_count(element_index));
  parallel_for(color_runs.size(), [&](size_t block) {
    const Table table = body.decode(element_index, block);
    gather(table, x, precise);
    gather(table, x, mesh.positions);
    gather(table, normal_x, mesh.normals);
    gather(table, u, mesh.uvs[0]);
    if (mesh.colors.empty()) return;
    color_runs[block] = std::span(mesh.colors).subspan(table.first_row, table.rows);
    const bool has_any = has_colors(table);
    for (size_t row = 0; row < table.rows; ++row) {
      color_runs[block][row] = is_splat ? raw_splat_color(table, row) : has_any ? raw_color(table, row) : Color(NAN);
    }
  });

  if (!fits_floats) set_positions(mesh, precise);
  if (is_splat) keep_solid_splats(mesh, warnings);
  convert_colors(color_runs, element);
  if (std::ranges::all_of(mesh.normals, [](const glm::vec3& normal) { return normal == glm::vec3(0); }))
    mesh.normals = Buffer<glm::vec3>();
  return mesh;
}

}  // namespace farframe::ply
