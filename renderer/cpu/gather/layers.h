#pragma once

#include "renderer/cpu/gather/gather.h"

namespace farframe {

// Makes a point for each see-through sheet in each pixel, and stacks them from back to front.
void gather_layers(const DrawableTable& table, const Band& band, GatheredBand& out);

}  // namespace farframe
