#pragma once

#include <map>

#include "base/weak_cache.h"
#include "renderer/gl/objects.h"
#include "renderer/plan/frame.h"

namespace farframe::gl {

// Maps and environments on the device, for as long as their sources exist. Each is uploaded when it is first bound.
class DeviceTextures {
 public:
  void bind_maps(const ShadingGroup& group);
  void bind_environment(const Frame& frame);

  void drop_unused() {
    maps_.drop_unused();
    environments_.drop_unused();
  }

 private:
  struct Map {
    Texture texture;
    int level_count;
  };
  struct Panoramas {
    Texture sharp, blurred;
  };

  GLuint sampler_for(const farframe::Texture& texture);

  WeakCache<farframe::Buffer<Pixel>, Map> maps_;  // By the storage of their mipmaps.
  WeakCache<EncodedImage, Panoramas> environments_;
  std::map<std::tuple<Filter, Wrap, Wrap>, Sampler> samplers_;
  Sampler panorama_sampler_ = make_sampler(GL_LINEAR, GL_LINEAR, GL_REPEAT, GL_CLAMP_TO_EDGE);
};

}  // namespace farframe::gl
