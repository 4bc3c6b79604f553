#pragma once

#include "renderer/geometry/cutting/cross_section.h"
#include "renderer/plan/textures.h"

namespace farframe {

// A part's material without its maps. What they and its vertices give it around the cap's rim goes into its colour.
Material cap_material(const Material& own, const Mesh& mesh, std::span<const RimSample> rim,
                      const FrameTextures& textures);

}  // namespace farframe
