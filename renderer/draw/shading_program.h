#pragma once

#include <map>

#include "renderer/draw/points.h"

namespace farframe {

// Compiles a shader for each kind of look, holding only what it uses, and sets it up for one look at a time.
class ShadingPrograms {
 public:
  // Makes the look's program current, with its uniforms and textures. The points are read from texture unit 0.
  void use(const Look& look, const Scene& scene, const View& view);

 private:
  GLuint sampler_for(const Texture& texture);

  std::map<std::string, gl::Program> programs_;  // By their #define lines.
  std::map<std::tuple<Filter, Wrap, Wrap>, gl::Sampler> samplers_;
};

}  // namespace farframe
