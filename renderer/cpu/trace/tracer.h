#pragma once

#include "renderer/cpu/shade/shader.h"
#include "renderer/cpu/trace/denoise.h"
#include "renderer/cpu/trace/ray_caster.h"

namespace farframe {

// Tells points what rays find around them: shadows, occlusion, reflections and what lies behind glass. The surfaces
// that those rays meet are more points for the same shader, so there is no second copy of the material model.
class Tracer {
 public:
  Tracer(const Frame& frame, const RayCaster& caster, Shader& shader)
      : frame_(frame), caster_(caster), shader_(shader) {}

  // Adds the traced attributes to the points that the camera sees in these rows.
  void light(std::span<PointList* const> lists, Rows rows);

 private:
  struct Prepared;

  Prepared prepare(std::span<PointList* const> lists, int depth);
  void trace(std::span<const TracedList> lists, int depth);

  const Frame& frame_;
  const RayCaster& caster_;
  Shader& shader_;
};

}  // namespace farframe
