#pragma once

#include "protocol/stream/server_messages.h"
#include "renderer/renderer.h"

namespace farframe {

// What shows at the centre of the pixel that (x, y) lies in. The shot's scene was read from `document`.
// Throws `bad_request` if there is no such pixel.
std::optional<stream::Hit> pick(Renderer& renderer, Shot shot, const Json& document, double x, double y);

}  // namespace farframe
