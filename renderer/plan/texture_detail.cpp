// A triangle's density is how fast its UVs change along it, in the faster of U and V. Times the texture's size and a
// pixel's, that is the fewest texels that a pixel spans, from which the shader picks a level.
//
// The least dense triangle can't decide for a whole mesh, since real atlases all have a few slivers and collapsed
// triangles. Nor can the mean, since one small patch may be stretched over a wall. So each triangle that would want a
// finer level counts by its area and by how much finer, and the sum must stay a small share of the mesh.
#include "renderer/plan/texture_detail.h"

#include <bit>
#include <cmath>

#include "base/parallel.h"
#include "base/simd/lanes.h"
#include "renderer/plan/frustum.h"

namespace farframe {
namespace {

// No direction is stretched by more than this (Gershgorin's bound). It is exact unless the matrix shears.
double most_stretch(const glm::dmat3& linear) {
  const glm::dmat3 squared = transpose(linear) * linear;
  const glm::dvec3 sums = abs(squared[0]) + abs(squared[1]) + abs(squared[2]);
  return std::sqrt(std::max({sums.x, sums.y, sums.z}));
}

}  // namespace

bool can_show(const Material& material, TextureSlot slot) {
  using enum TextureSlot;
  if (slot == color || slot == light) return true;
  if (slot == opacity) return material.alpha_mode != AlphaMode::opaque;
  if (material.shading == Shading::unlit) return false;
  switch (slot) {
    case emissive:
      return material.emissive != glm::vec3(0);
    case normal:
      return material.normal_scale != 0;
    case bump:
      return material.bump_scale != 0;
    case occlusion:
      return material.occlusion_strength != 0;
    case metallic:
      return material.metallic != 0;
    case specular_glossiness:
      return material.shading == Shading::specular_glossiness;
    case specular_strength:
    case specular_tint:
      return material.shading == Shading::pbr;
    case clearcoat:
    case clearcoat_roughness:
    case clearcoat_normal:
      return material.clearcoat > 0;
    case sheen:
    case sheen_roughness:
      return material.sheen != glm::vec3(0);
    case transmission:
      return material.transmission > 0;
    case iridescence:
    case iridescence_thickness:
      return material.iridescence > 0;
    case anisotropy:
      return material.anisotropy > 0;
    case diffuse_transmission:
    case diffuse_transmission_color:
      return material.diffuse_transmission > 0;
    default:
      return true;
  }
}

std::optional<double> least_pixel_size(const Instance& instance, const View& view, bool is_seen_by_rays) {
  const Mesh& mesh = *instance.part->mesh;
  const Box<double> box{mesh.bounds.min, mesh.bounds.max};
  const glm::dmat4 to_view = view.from_world * instance.transform, rows = transpose(to_view);
  const auto reach = [&](const glm::dvec4& plane) { return box.reach(plane) + plane.w; };
  const auto is_outside = [&](const glm::dvec4& plane) { return reach(rows * plane) < 0; };
  if (!is_seen_by_rays &&
      std::ranges::any_of(make_frustum(view, {-1, -1}, {view.width + 1, view.height + 1}), is_outside))
    return std::nullopt;

  const double focal = std::max(view.focal.x, -view.focal.y), scale = focal * most_stretch(to_view);
  if (!view.perspective) return 1 / scale;
  double depth = -reach(rows[2]);
  // The corner of a large box can be much nearer than anything in it.
  if (reach(-rows[2]) > 1.2 * depth)
    depth = -dot(rows[2], glm::dvec4(farthest_vertex(mesh, normalize(glm::dvec3(rows[2]))), 1));
  // What reaches past the camera is still no nearer than its distance, seen through the picture's corner.
  glm::dvec3 gap;
  for (int axis = 0; axis < 3; ++axis) gap[axis] = std::max({0., -reach(rows[axis]), -reach(-rows[axis])});
  const glm::vec2 corner = max(abs(view.center), abs(glm::vec2(view.width, view.height) - view.center));
  const double slant = length(glm::dvec3(corner / view.focal, 1));
  return std::max({depth, length(gap) / slant, double{view.near}}) / scale;
}

std::vector<UvDensities::Bin> UvDensities::make_histogram(const Mesh& mesh, const Measure& measure) {
  // A squared density's exponent and the next two bits number its bin, which makes eight to each level.
  constexpr int shift = 21, first_bin = (127 - 32) << 2, bin_count = 80 << 2;
  constexpr size_t run = 1 << 14;
  const float to_unit = 1 / mesh.bounds.longest_side(), u_weight = std::ldexp(1.f, measure.log_aspect);
  const glm::vec2* uvs = mesh.uvs[measure.uv_set].data();
  std::vector<std::array<float, bin_count>> areas(divide_up(mesh.primitive_count(), run));
  parallel_runs(mesh.primitive_count(), run, [&](size_t begin, size_t end) {
    for (size_t corner = 3 * begin; corner < 3 * end; corner += 3) {
      const uint32_t a = mesh.vertex_at(corner), b = mesh.vertex_at(corner + 1), c = mesh.vertex_at(corner + 2);
      const Lanes start = to_lanes(mesh.positions[a]), to_b = (to_lanes(mesh.positions[b]) - start) * to_unit,
                  to_c = (to_lanes(mesh.positions[c]) - start) * to_unit, normal = cross3(to_b, to_c);
      const glm::vec2 uv_b = uvs[b] - uvs[a], uv_c = uvs[c] - uvs[a];
      // Each is as long as its coordinate's gradient times the normal.
      const Lanes u = (to_c * uv_b.x - to_b * uv_c.x) * u_weight, v = to_c * uv_b.y - to_b * uv_c.y;
      const float of_u = dot3(u, u), of_v = dot3(v, v), squared_normal = dot3(normal, normal);
      const float squared = (measure.takes_slower ? std::min(of_u, of_v) : std::max(of_u, of_v)) / squared_normal;
      if (!(squared_normal > 0)) continue;
      const int bin = squared > 0 ? (std::bit_cast<int>(squared) >> shift) - first_bin : 0;
      areas[begin / run][std::clamp(bin, 0, bin_count - 1)] += std::sqrt(squared_normal) / 2;
    }
  });
  std::vector<Bin> bins;
  for (int bin = 0; bin < bin_count; ++bin) {
    float area = 0;
    for (const auto& of_run : areas) area += of_run[bin];
    if (area > 0)
      bins.push_back({bin == 0 ? -INFINITY : std::log2(std::bit_cast<float>((first_bin + bin) << shift)) / 2, area});
  }
  return bins;
}

int UvDensities::finest_level(const MeshPtr& mesh, const Texture& texture, TextureSlot slot, glm::ivec2 size,
                              double pixel_size, const View& view, int most) {
  // The shader reads nothing finer than a level once a pixel spans this many levels more than a texel of it does.
  constexpr double sharpness = 0.35;
  // The share of the mesh, and the pixels besides, that may be one level short. A quarter of it may be far short.
  constexpr double blurred_share = 0.01, blurred_pixels = 8, worst_shortfall = 2;
  // A triangle whose UVs are one point takes its colour from a swatch, and none is finer than a texel of this size.
  constexpr int side_for_swatches = 2048;

  const auto texels_per = [&](int axis) {
    const glm::dvec2 texels = abs(glm::dvec2(texture.uv_transform[axis])) * glm::dvec2(size);
    return std::max(texels.x, texels.y);
  };
  const double per_u = texels_per(0), per_v = texels_per(1), pixel = pixel_size / mesh->bounds.longest_side();
  if (!std::isnormal(per_u / per_v) || !std::isnormal(pixel)) return 0;
  const int aspect = std::clamp(static_cast<int>(std::lround(std::log2(per_u / per_v))), -8, 8);
  // A bump map's slope is taken over a texel at least, along U and V apart, so wider texels would flatten it.
  const Measure measure{texture.uv_set, aspect, slot == TextureSlot::bump};
  const std::vector<Bin>& bins = histograms_.find_or_make(
      mesh, [&] { return make_histogram(*mesh, measure); }, measure);

  double area = 0;
  for (const Bin& bin : bins) area += bin.area;
  // A pick is one pixel of a picture, and should not need more than that did.
  const double picture = std::max(1. * view.width * view.height, 256. * 256), pixel_area = pixel * pixel;
  const double allowed = blurred_share * std::min(area, picture * pixel_area) + blurred_pixels * pixel_area;
  const double to_level = std::log2(std::min(std::ldexp(per_u, -aspect), per_v) * pixel) - sharpness;
  const auto blur_at = [&](int level) {
    double blur = 0;
    for (const Bin& bin : bins) {
      if (bin.log_density == -INFINITY && std::max(size.x, size.y) >> level >= side_for_swatches) continue;
      const double shortfall = std::clamp(level - (bin.log_density + to_level), 0., worst_shortfall);
      blur += bin.area * shortfall * shortfall;
    }
    return blur;
  };
  int level = most;
  while (level > 0 && blur_at(level) > allowed) --level;
  return level;
}

}  // namespace farframe
