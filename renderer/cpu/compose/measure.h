#pragma once

#include "renderer/cpu/gather/drawable_table.h"
#include "renderer/image/surface_maps.h"

namespace farframe {

// Fills a band's rows of the maps. A see-through surface counts unless it is cut away or wholly clear there.
// Returns whether anything was hit.
bool measure_band(const DrawableTable& table, const Band& band, SurfaceMaps& maps);

}  // namespace farframe
