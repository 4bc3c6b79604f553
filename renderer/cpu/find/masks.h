#pragma once

#include "renderer/cpu/find/kernels.h"

namespace farframe {

// Draws masked triangles as solids with holes. Each is first drawn as layers, which finds the pixels where it lies in
// front of all that came before. Only those are tested, once a pixel, and where it is whole it takes their samples.
class MaskedRasterizer {
 public:
  MaskedRasterizer(const DrawList& list, const MaskTest& test) : list_(list), test_(test) {}

  // The triangles are all of this drawable. The target's kind is `nearest` or `depth`. Returns how many samples
  // it tested.
  size_t rasterize(size_t drawable, const kernels::Triangles& triangles, const kernels::Target& target);

 private:
  void find_places(const Drawable& drawable, const kernels::Triangles& triangles, const kernels::Target& target);

  const DrawList& list_;
  const MaskTest& test_;
  Buffer<Layer> layers_;  // Their ids count within the triangles.
  Buffer<TrianglePlace> places_;
  Buffer<float> opacities_;
};

}  // namespace farframe
