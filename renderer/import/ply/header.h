#pragma once

#include "renderer/import/ply/layout.h"

namespace farframe::ply {

Layout read_header(std::string_view file);

}  // namespace farframe::ply
