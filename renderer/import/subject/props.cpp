#include <algorithm>

#include "renderer/image/decode.h"
#include "renderer/import/subject/subject.h"

namespace farframe {
namespace {

float plain_opacity(const Material& material) {
  return material.opacity * material.color.value_or(Color(1)).a;
}

struct PictureSummary {
  float alpha = 0, red = 0;  // Means, from 0 to 1.
  // Whether it has no colour, and is one shade all round its border and darker within.
  bool is_grey_blot = false;
};

constexpr int steps = 32;

// Pixels at even steps from edge to edge. The rest of the image is never held.
Image sample_grid(std::string_view file) {
  const ImageHeader header = require_image_header(file);
  Image grid(steps, steps);
  int y = 0, filled = 0;
  decode_rows(file, header, true, [&](const Pixel* row) {
    for (; filled < steps && filled * (header.height - 1) / (steps - 1) == y; ++filled) {
      for (int x = 0; x < steps; ++x) grid.row(filled)[x] = row[x * (header.width - 1) / (steps - 1)];
    }
    ++y;
  });
  return grid;
}

PictureSummary summarize(const Image& grid) {
  constexpr int tolerance = 12;
  PictureSummary summary{.is_grey_blot = true};
  const int border = grid.pixels[0].g;
  int darkest = border;
  for (int i = 0; i < steps * steps; ++i) {
    const int x = i % steps, y = i / steps;
    const Pixel pixel = grid.pixels[i];
    summary.alpha += static_cast<float>(pixel.a) / (255 * steps * steps);
    summary.red += static_cast<float>(pixel.r) / (255 * steps * steps);
    const bool is_on_border = x % (steps - 1) == 0 || y % (steps - 1) == 0;
    summary.is_grey_blot &=
        std::max({pixel.r, pixel.g, pixel.b}) - std::min({pixel.r, pixel.g, pixel.b}) <= tolerance &&
        (is_on_border ? std::abs(pixel.g - border) : pixel.g - border) <= tolerance;
    darkest = std::min<int>(darkest, pixel.g);
  }
  summary.is_grey_blot &= darkest < border - 3 * tolerance;
  return summary;
}

std::optional<PictureSummary> summarize(const Texture& texture) try {
  return texture.image ? std::optional(summarize(sample_grid(texture.image->bytes.view()))) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;  // It gets its warning when it is drawn.
}

bool looks_like_shadow(const Part& part) {
  constexpr float mostly_clear = 0.35f;
  static const Material plain;
  const Material& material = part.material ? *part.material : plain;
  const Texture& paint = material.texture(TextureSlot::color);
  const auto painted = summarize(paint);
  if (painted && painted->is_grey_blot) return true;
  if (material.alpha_mode == AlphaMode::opaque) return false;
  float opacity = plain_opacity(material) * (painted && !paint.ignores_alpha ? painted->alpha : 1);
  if (const auto mask = summarize(material.texture(TextureSlot::opacity)))
    opacity *= mask->alpha < 0.999f ? mask->alpha : mask->red;
  if (const Buffer<Color>& colors = part.mesh->colors; part.mesh->has_translucent_colors) {
    double sum = 0;
    for (const Color& color : colors) sum += color.a;
    opacity *= static_cast<float>(sum / static_cast<double>(colors.size()));
  }
  return opacity < mostly_clear;
}

// A box around the instance, with Y up. It is tight if the instance is turned only by right angles.
Box<double> upright_box(const Instance& instance, const glm::dmat4& upright) {
  const Box<float>& own = instance.part->mesh->bounds;
  const glm::dmat4 transform = upright * instance.transform;
  Box<double> box;
  for (int axis = 0; axis < 3; ++axis) {
    const glm::dvec3 along = transpose(glm::dmat3(transform))[axis];
    box.max[axis] = transform[3][axis] + Box<double>{own.min, own.max}.reach(along);
    box.min[axis] = transform[3][axis] - Box<double>{own.min, own.max}.reach(-along);
  }
  return box;
}

}  // namespace

bool shows_nothing(const Instance& instance) {
  const glm::dmat3 linear(instance.transform);
  const glm::dvec3 zero(0);
  const bool has_area =
      cross(linear[0], linear[1]) != zero || cross(linear[1], linear[2]) != zero || cross(linear[2], linear[0]) != zero;
  if (instance.part->mesh->primitive == Primitive::triangles ? !has_area : linear == glm::dmat3(0)) return true;
  const Material* material = instance.part->material.get();
  if (!material || material->alpha_mode == AlphaMode::opaque) return false;
  return plain_opacity(*material) < (material->alpha_mode == AlphaMode::mask ? material->alpha_cutoff : 1 / 255.f);
}

std::vector<size_t> find_shadow_planes(std::span<const Instance> instances, Axis up) {
  // Their textures are decoded, so the search must not go on and on.
  constexpr size_t most_planes = 8;
  constexpr double flatness = 0.002, least_overhang = 1.5, lowest_share = 0.1;
  if (instances.size() < 2) return {};
  const glm::dmat4 upright = stand_upright(up);
  std::vector<std::pair<size_t, Box<double>>> level;
  Box<double> rest;
  for (size_t i = 0; i < instances.size(); ++i) {
    if (instances[i].part->is_stray) continue;
    const Box<double> box = upright_box(instances[i], upright);
    if (instances[i].part->mesh->primitive == Primitive::triangles && box.size().y <= flatness * box.longest_side()) {
      level.emplace_back(i, box);
    } else {
      rest.add(box);
    }
  }
  std::vector<size_t> planes;
  size_t tried = 0;
  for (const auto& [i, box] : level) {
    const bool is_under = box.min.y <= rest.min.y + lowest_share * rest.size().y;
    if (rest.empty() || !is_under || box.longest_side() < least_overhang * rest.longest_side()) continue;
    if (looks_like_shadow(*instances[i].part)) planes.push_back(i);
    if (++tried == most_planes) break;
  }
  return planes;
}

}  // namespace farframe
