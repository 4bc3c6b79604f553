#pragma once

#include <span>
#include <string>

namespace farframe {

// An animated WebP that shows these still WebP files, all of one size, in turn and for ever.
std::string join_webp_frames(std::span<const std::string> frames, int milliseconds_each);

}  // namespace farframe
