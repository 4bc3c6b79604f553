#pragma once

#include "renderer/cpu/gather/points.h"

namespace farframe {

enum class ShaderOutput {
  // Linear and premultiplied. It is tone mapped, unless the points have an eye_attribute: then it is the radiance
  // toward that eye.
  color,
  normal_and_roughness,
  // The base colour and, in w, how much light the surface stops. It reads only the points' colours and UVs.
  color_and_opacity,
};

// Runs renderer/shading over a list, a vector of points at a time, and fills its `shaded`. Any thread may call it.
void shade(PointList& list, const Frame& frame, ShaderOutput output = ShaderOutput::color);

constexpr size_t widest_shader = 16;

// ShaderOutput::color_and_opacity for points that are in no list. `count` is a multiple of `widest_shader`.
void shade_opacity(const Frame& frame, const ShadingGroup& group, const glm::vec4* const* attributes, size_t count,
                   glm::vec4* results);

}  // namespace farframe
