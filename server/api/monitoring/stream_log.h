#pragma once

#include "server/net/websocket.h"

namespace farframe {

// The same conversation, counted as it goes and logged when it closes. `id` is that of its handshake.
std::shared_ptr<net::Conversation> record_stream(std::shared_ptr<net::Conversation> stream, std::string id);

}  // namespace farframe
