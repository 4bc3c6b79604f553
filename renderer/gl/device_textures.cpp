#include "renderer/gl/device_textures.h"

#include "renderer/gl/inputs.h"

namespace farframe::gl {
namespace {

Texture upload(const Mipmaps& mipmaps, TextureUse use) {
  Texture texture = make_texture(use == TextureUse::color ? GL_SRGB8_ALPHA8 : GL_RGBA8, mipmaps.width, mipmaps.height,
                                 mipmaps.level_count);
  for (int level = 0; level < mipmaps.level_count; ++level) {
    glTextureSubImage2D(texture, level, 0, 0, std::max(1, mipmaps.width >> level), std::max(1, mipmaps.height >> level),
                        GL_RGBA, GL_UNSIGNED_BYTE, &mipmaps.texels[mipmaps.starts[level]]);
  }
  check_errors();
  return texture;
}

// A sun is too bright for half floats.
Texture upload(const Panorama& panorama) {
  Texture texture = make_texture(GL_RGB32F, panorama.width, panorama.height);
  glTextureSubImage2D(texture, 0, 0, 0, panorama.width, panorama.height, GL_RGB, GL_FLOAT, panorama.texels.data());
  check_errors();
  return texture;
}

Texture upload(const PrefilteredPanorama& blurred) {
  constexpr int width = PrefilteredPanorama::width, height = PrefilteredPanorama::height;
  Texture texture = make_volume_texture(GL_RGB32F, width, height, PrefilteredPanorama::layer_count);
  for (int layer = 0; layer < PrefilteredPanorama::layer_count; ++layer)
    glTextureSubImage3D(texture, 0, 0, 0, layer, width, height, 1, GL_RGB, GL_FLOAT,
                        blurred.layers[layer].texels.data());
  check_errors();
  return texture;
}

GLenum wrap_mode(Wrap wrap) {
  return wrap == Wrap::repeat ? GL_REPEAT : wrap == Wrap::clamp ? GL_CLAMP_TO_EDGE : GL_MIRRORED_REPEAT;
}

}  // namespace

void DeviceTextures::bind_maps(const ShadingGroup& group) {
  for (GLuint slot = 0; slot < texture_slot_count; ++slot) {
    if (!group.textures[slot]) continue;
    // One frame may use more of a storage's levels than another, but all end with the same one.
    const Mipmaps& mipmaps = group.textures[slot]->mipmaps;
    const Map* map = maps_.find(mipmaps.storage.get());
    if (!map || map->level_count < mipmaps.level_count)
      map = &maps_.put(mipmaps.storage, {upload(mipmaps, use_of(static_cast<TextureSlot>(slot))), mipmaps.level_count});
    glTextureParameteri(map->texture, GL_TEXTURE_BASE_LEVEL, map->level_count - mipmaps.level_count);
    glBindTextureUnit(slot, map->texture);
    glBindSampler(slot, sampler_for(group.material.textures[slot]));
  }
}

void DeviceTextures::bind_environment(const Frame& frame) {
  if (!frame.environment) return;
  const Panoramas& panoramas = environments_.find_or_make(frame.scene.settings.environment.image, [&] {
    return Panoramas{upload(frame.environment->sharp), upload(frame.environment->blurred)};
  });
  glBindTextureUnit(panorama_unit, panoramas.sharp);
  glBindSampler(panorama_unit, panorama_sampler_);
  glBindTextureUnit(blurred_panorama_unit, panoramas.blurred);
  glBindSampler(blurred_panorama_unit, panorama_sampler_);
}

GLuint DeviceTextures::sampler_for(const farframe::Texture& texture) {
  Sampler& sampler = samplers_[{texture.filter, texture.wrap_u, texture.wrap_v}];
  if (sampler != 0) return sampler;
  const bool is_nearest = texture.filter == Filter::nearest;
  sampler = make_sampler(is_nearest ? GL_NEAREST : GL_LINEAR_MIPMAP_LINEAR, is_nearest ? GL_NEAREST : GL_LINEAR,
                         wrap_mode(texture.wrap_u), wrap_mode(texture.wrap_v));
  return sampler;
}

}  // namespace farframe::gl
