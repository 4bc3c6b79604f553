#pragma once

#include "renderer/import/cad/document.h"
#include "renderer/import/cad/step/space.h"
#include "renderer/import/cad/step/styles.h"

// AP242's shapes that come as triangles.
namespace farframe::step {

bool is_tessellated(const Item& item);

// `corners` counts those of all the file's shapes, against the limit.
std::vector<cad::Patch> read_tessellated(const Item& item, const Units& units, const Styles& styles, size_t& corners);

}  // namespace farframe::step
