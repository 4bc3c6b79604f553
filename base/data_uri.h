#pragma once

#include <optional>
#include <string_view>

#include "base/bytes.h"

namespace farframe {

// Takes either alphabet, with or without padding and line breaks. Empty if the text is not base64.
std::optional<Bytes> decode_base64(std::string_view text);

bool is_data_uri(std::string_view text);

// The content of a `data:` URI (RFC 2397). Empty if it is malformed.
std::optional<Bytes> decode_data_uri(std::string_view uri);

}  // namespace farframe
