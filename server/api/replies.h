#pragma once

#include "protocol/json/json.h"
#include "server/net/http.h"
#include "server/pool/task.h"

namespace farframe {

net::Chunk to_chunk(Bytes bytes);
net::Response content_reply(std::string media_type, Bytes content, int status = 200);
net::Response json_reply(const Json& json, int status = 200);
net::Response error_reply(const Error& error);
// With its timings and warnings.
net::Response picture_reply(const Result& picture);
net::Response zip_reply(std::string_view name, std::function<Async<>(net::BodyWriter&)> stream);

// Throws `invalid_option` if a name is given twice.
OptionValues query_options(const net::Request& request);
// Also if a name is not among `known`.
OptionValues query_options(const net::Request& request, std::initializer_list<std::string_view> known);

}  // namespace farframe
