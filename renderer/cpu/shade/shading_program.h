#pragma once

#include <map>

#include "renderer/cpu/gather/points.h"

namespace farframe {

// Points are shaded a page at a time, one to a pixel. A buffer holds a page's worth of each attribute in turn.
constexpr size_t page_columns = 128, page_rows = 512, page_size = page_columns * page_rows;

enum class ShaderOutput {
  display_color,  // Tone mapped, linear and premultiplied.
  radiance,       // Toward each point's own eye_attribute.
  normal_and_roughness,
};

// Compiles a shader for each kind of group, holding only what it uses, and sets it up for one group at a time.
class ShadingPrograms {
 public:
  // Makes the list's program current, with its uniforms and textures. The points are read from texture unit 0.
  void use(const PointList& list, const Frame& frame, ShaderOutput output);

 private:
  GLuint sampler_for(const Texture& texture, TextureSlot slot);

  std::map<std::string, gl::Program> programs_;  // By their #define lines.
  std::map<std::tuple<GLenum, Wrap, Wrap>, gl::Sampler> samplers_;
  gl::Sampler panorama_sampler_ = gl::make_sampler(GL_LINEAR, GL_LINEAR, GL_REPEAT, GL_CLAMP_TO_EDGE);
};

// Sets the uniforms of the current shading program.
void set_shading_inputs(GLuint program, const ShadingGroup& group, const Frame& frame);

}  // namespace farframe
