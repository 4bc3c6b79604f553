#pragma once

#include "renderer/brep/body.h"
#include "renderer/import/cad/step/assembly.h"

namespace farframe::brep {

// The faces of a STEP body, which share their edges and have yet to be healed. Each wire has its edges in order.
Body build_body(const step::Body& source, const step::Styles& styles);

}  // namespace farframe::brep
