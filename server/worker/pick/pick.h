#pragma once

#include "protocol/stream/client_messages.h"
#include "protocol/stream/server_messages.h"
#include "server/worker/pick/snap.h"

namespace farframe {

// What shows at the centre of the pixel that the place lies in. The shot's scene was read from `document`.
// Throws `bad_request` if there is no such pixel.
std::optional<stream::Hit> pick(Renderer& renderer, Shot shot, const Json& document, const stream::Pick& place,
                                EdgeGraphs& graphs);

}  // namespace farframe
