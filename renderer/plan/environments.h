#pragma once

#include "renderer/image/prefilter.h"
#include "renderer/scene/material.h"

namespace farframe {

struct ReadyEnvironment {
  Panorama sharp;
  PrefilteredPanorama blurred;
};

// Decodes and prefilters a panorama. Throws an Error if the image can't be used.
ReadyEnvironment load_environment(const EncodedImage& image);

}  // namespace farframe
