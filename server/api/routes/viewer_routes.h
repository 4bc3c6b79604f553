#pragma once

#include <string_view>

namespace farframe {

bool is_viewer_file(std::string_view path);

}  // namespace farframe
