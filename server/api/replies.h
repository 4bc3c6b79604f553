#pragma once

#include "protocol/json/json.h"
#include "server/net/http.h"
#include "server/pool/task.h"

namespace farframe {

net::Chunk to_chunk(Bytes bytes);
net::Response content_reply(std::string media_type, Bytes content, int status = 200);
net::Response json_reply(const Json& json, int status = 200);
net::Response error_reply(const Error& error);
// A picture with its timings and warnings, or an error.
net::Response outcome_reply(const Outcome& outcome);

// An exchange that reads no body and has its answer already.
std::unique_ptr<net::Exchange> answer_now(net::Response response);

// Throws `invalid_option` if a name is given twice.
OptionValues query_options(const net::Request& request);
// Also if a name is not among `known`.
OptionValues query_options(const net::Request& request, std::initializer_list<std::string_view> known);

}  // namespace farframe
