#pragma once

#include "renderer/import/obj/parse.h"

namespace farframe::obj {

// Does what build_mesh does for several lists of one primitive, on all cores. It uses the lists up, and with
// `may_take` the pool too.
Mesh assemble(Mesh& pool, bool may_take, std::span<Faces* const> lists);

}  // namespace farframe::obj
