#pragma once

#include "base/error.h"
#include "renderer/import/ply/layout.h"

namespace farframe::ply {

// `file` and `layout` must outlast the result.
std::unique_ptr<Body> open_binary_body(std::string_view file, const Layout& layout, Warnings& warnings);

}  // namespace farframe::ply
