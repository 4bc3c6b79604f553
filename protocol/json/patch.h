#pragma once

#include "protocol/json/field.h"

namespace farframe {

// The document after a JSON Patch (RFC 6902). It shares all that the patch did not touch. Throws an Error that points
// into the patch, also if the result would be too deep or too large.
Json apply_patch(Json document, const Field& patch);

// A copy of an object with one member set.
Json with_member(const Json& object, std::string_view key, Json value);

}  // namespace farframe
