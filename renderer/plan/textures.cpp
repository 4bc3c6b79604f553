#include "renderer/plan/textures.h"

#include <algorithm>
#include <atomic>
#include <bit>

#include "base/limits.h"
#include "base/parallel.h"
#include "base/text.h"
#include "renderer/plan/shading_inputs.h"

namespace farframe {
namespace {

// The part of a shot that one mesh with one material takes, in all its instances.
struct Appearance {
  const Part* part;
  const Material* material;
  std::optional<double> pixel_size;  // The least. Empty if none is in view.
};

bool has_textures(const Material& material) {
  return std::ranges::any_of(material.textures, [](const Texture& texture) { return texture.image != nullptr; });
}

bool casts_rays(const Settings& settings, std::span<const Material* const> materials) {
  return settings.shadows || settings.ambient_occlusion || settings.ground || settings.high_fidelity ||
         std::ranges::any_of(materials, [](const Material* material) { return material->transmission > 0; });
}

bool is_surface(const Mesh& mesh, const Material& material) {
  return mesh.primitive == Primitive::triangles && !material.wireframe;
}

std::vector<Appearance> list_appearances(const Shot& shot, std::span<const Material* const> materials) {
  const bool has_rays = casts_rays(shot.scene.settings, materials), is_probed = has_probes(shot);
  std::vector<Appearance> appearances;
  std::map<std::pair<const Mesh*, const Material*>, size_t> places;
  bool is_textured = false;
  for (size_t i = 0; i < materials.size(); ++i) {
    if (i == 0 || materials[i] != materials[i - 1]) is_textured = has_textures(*materials[i]);
    if (!is_textured) continue;
    const Part* part = shot.instances[i].part;
    const auto [place, is_new] = places.try_emplace({part->mesh.get(), materials[i]}, appearances.size());
    if (is_new) appearances.push_back({part, materials[i]});
    // A probe's rays ask only where a surface has holes.
    const bool is_met = has_rays || (is_probed && materials[i]->alpha_mode != AlphaMode::opaque);
    // Lines and points have no area to judge by, and a wide one can reach into view.
    const auto size =
        is_surface(*part->mesh, *materials[i]) ? least_pixel_size(shot.instances[i], shot.view, is_met) : 0.;
    std::optional<double>& least = appearances[place->second].pixel_size;
    if (size && (!least || *size < *least)) least = size;
  }
  return appearances;
}

// An image that can't be used has no size. It is refused when it is decoded.
ImageHeader usable_header(const EncodedImage& image) {
  const auto header = read_image_header(image.bytes.view());
  return header && std::max(header->width, header->height) <= limits::texture_side ? *header : ImageHeader{};
}

size_t pixels_at(const ImageHeader& header, int level) {
  return static_cast<size_t>(std::max(1, header.width >> level)) * std::max(1, header.height >> level);
}

// The last level whose longer side is at least this, a power of two.
int level_with_side(const ImageHeader& header, unsigned side) {
  return static_cast<int>(std::bit_width(std::max(header.width, header.height) / (2 * side)));
}

// Less than this saves nothing worth a second decoding.
int coarsest_level(const ImageHeader& header) {
  return level_with_side(header, 128);
}

void report(const EncodedImage& image, const Error& failure, Warnings& warnings) {
  if (!image.in_scene) {
    return warnings.add("invalid_texture", "left out the texture {}: {}", quote(image.name), failure.what());
  }
  const ErrorCode code = failure.code() == ErrorCode::limit_exceeded ? failure.code() : ErrorCode::invalid_scene;
  throw Error(code, "the texture can't be used: {}", failure.what()).at(image.name);
}

}  // namespace

struct TextureCache::Need {
  std::shared_ptr<const EncodedImage> image;
  TextureUse use;
  ImageHeader header;
  int level;  // The finest.

  int halvings() const { return header_for_level(header, use, level).halvings; }
};

std::vector<TextureCache::Need> TextureCache::list_needs(const Shot& shot, std::span<const Material* const> materials) {
  std::vector<Need> needs;
  std::map<std::pair<const EncodedImage*, TextureUse>, size_t> places;
  for (const auto& [part, material, pixel_size] : list_appearances(shot, materials)) {
    for (size_t i = 0; i < texture_slot_count; ++i) {
      const auto slot = static_cast<TextureSlot>(i);
      const Texture& texture = material->texture(slot);
      if (!texture.image) continue;
      const bool shows = pixel_size && can_show(*material, slot) && !part->mesh->uvs[texture.uv_set].empty();
      // Whether a scene is valid must not depend on its camera.
      if (!shows && !texture.image->in_scene) continue;
      const auto [place, is_new] = places.try_emplace({texture.image.get(), use_of(slot)}, needs.size());
      if (is_new) {
        const ImageHeader& header = headers_.find_or_make(texture.image, [&] { return usable_header(*texture.image); });
        needs.push_back({texture.image, use_of(slot), header, coarsest_level(header)});
      }
      Need& need = needs[place->second];
      if (!shows || need.level == 0) continue;
      // A nearest filter reads only the first level, and a mask's edge is sharp at any level that it is cut from.
      const bool is_mask =
          material->alpha_mode == AlphaMode::mask && (slot == TextureSlot::color || slot == TextureSlot::opacity);
      const int most = texture.filter == Filter::nearest ? level_with_side(need.header, 4096) : need.level,
                spare = is_mask ? 1 : 0;
      const int finest = densities_.finest_level(part->mesh, texture, slot, {need.header.width, need.header.height},
                                                 *pixel_size, shot.view, most + spare);
      need.level = std::clamp(finest - spare, 0, need.level);
    }
  }
  return needs;
}

const TextureCache::Decoded* TextureCache::find(const Need& need, bool is_draft) const {
  // A decoder that shrinks gives slightly different texels at each size, which only a draft may overlook.
  for (int halvings = need.halvings(); halvings >= (is_draft ? 0 : need.halvings()); --halvings) {
    const Decoded* decoded = decoded_.find(need.image.get(), {need.use, halvings});
    if (decoded && decoded->level <= need.level) return decoded;
  }
  return nullptr;
}

void TextureCache::decode_missing(std::span<const Need> needs, bool is_draft) {
  std::vector<Need> missing;
  std::ranges::copy_if(needs, std::back_inserter(missing), [&](const Need& need) { return !find(need, is_draft); });
  if (missing.empty()) return;

  // The smaller levels add a third, which the limits leave out.
  size_t pixels = 0;
  std::erase_if(held_, [](const auto& storage) { return storage.expired(); });
  for (const auto& storage : held_) pixels += storage.lock()->size() / 4 * 3;
  for (const Need& need : missing) pixels += pixels_at(need.header, need.level);
  if (pixels > limits::decoded_texture_pixels) {
    decoded_ = {};
    missing.assign(needs.begin(), needs.end());
  }
  // A texture that has proved too coarse once will likely do so again, as the camera goes on closing in.
  constexpr size_t most_pixels_to_run_ahead = size_t{1} << 27;
  for (Need& need : missing) {
    if (need.halvings() > 0 || !decoded_.find(need.image.get(), {need.use, 0})) continue;
    const int ahead = std::max(0, need.level - 2);
    pixels += pixels_at(need.header, ahead);
    if (pixels <= most_pixels_to_run_ahead) need.level = ahead;
  }

  // The largest start first, so that no core is left with one at the end.
  std::ranges::stable_sort(missing, std::greater(), [](const Need& need) { return need.image->bytes.size(); });
  // Exporters often write one image again for each material that uses it.
  const auto is_repeat = [&](size_t i) {
    const auto content = [](const Need& need) { return std::tuple(need.use, need.level, need.image->bytes.view()); };
    return i > 0 && content(missing[i]) == content(missing[i - 1]);
  };
  std::vector<Decoded> made(missing.size());
  std::vector<uint8_t> repeats(missing.size());
  std::atomic<size_t> next = 0;
  parallel_for(std::min<size_t>(missing.size(), core_count()), [&](size_t /*core*/) {
    for (size_t i; (i = next++) < missing.size();) {
      repeats[i] = is_repeat(i);
      if (repeats[i]) continue;
      const Need& need = missing[i];
      const std::string_view file = need.image->bytes.view();
      try {
        const ImageHeader header = header_for_level(require_image_header(file), need.use, need.level);
        made[i] = {need.level, decode_texture(file, header, need.use, need.level)};
      } catch (const Error& error) {
        made[i].failure = error;
      }
    }
  });
  for (size_t i = 0; i < missing.size(); ++i) {
    if (repeats[i]) {
      made[i] = made[i - 1];
    } else {
      held_.push_back(made[i].texture.mipmaps.storage);
    }
    decoded_.put(missing[i].image, made[i], {missing[i].use, missing[i].halvings()});
  }
}

FrameTextures TextureCache::prepare(const Shot& shot, std::span<const Material* const> materials, Warnings& warnings) {
  drop_unused();
  const std::vector<Need> needs = list_needs(shot, materials);
  size_t in_files = 0, decoded = 0;
  for (const Need& need : needs) {
    in_files += pixels_at(need.header, 0);
    decoded += pixels_at(need.header, need.level);
  }
  if (in_files > limits::texture_pixels) {
    throw Error(ErrorCode::limit_exceeded, "the textures have {} pixels in all; the limit is {}", in_files,
                limits::texture_pixels);
  }
  if (decoded > limits::decoded_texture_pixels) {
    throw Error(ErrorCode::limit_exceeded,
                "this picture needs {} pixels of its textures; the limit is {}. A smaller picture, or a camera farther "
                "off, needs fewer",
                decoded, limits::decoded_texture_pixels);
  }
  decode_missing(needs, shot.is_draft);

  FrameTextures textures;
  for (const Need& need : needs) {
    const Decoded& found = *find(need, shot.is_draft);
    if (found.failure) {
      report(*need.image, *found.failure, warnings);
      continue;
    }
    ReadyTexture& ready = textures.ready_[{need.image.get(), need.use}] = found.texture;
    ready.mipmaps = ready.mipmaps.without_finest(need.level - found.level);
  }
  return textures;
}

void TextureCache::drop_unused() {
  headers_.drop_unused();
  densities_.drop_unused();
  decoded_.drop_unused();
}

const ReadyTexture* FrameTextures::find(const Material& material, TextureSlot slot) const {
  const EncodedImage* image = material.texture(slot).image.get();
  const auto found = image && can_show(material, slot) ? ready_.find({image, use_of(slot)}) : ready_.end();
  return found == ready_.end() ? nullptr : &found->second;
}

}  // namespace farframe
