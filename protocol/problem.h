#pragma once

#include "base/error.h"
#include "protocol/json/json.h"

namespace farframe {

std::string_view code_name(ErrorCode code);
int http_status(ErrorCode code);

// As RFC 9457 problem details.
Json to_json(const Error& error);

// For a terminal: the pointer, if any, then the detail.
std::string to_line(const Error& error);

// A list of {"code", "detail"} whose text fits in `most_bytes`, ending in a count of any left out.
Json to_json(const Warnings& warnings, size_t most_bytes = SIZE_MAX);

// The exception being handled, as what to tell the user.
Error current_error();

}  // namespace farframe
