#pragma once

#include <string>
#include <string_view>

namespace farframe::gltf {

// The place just past the JSON string whose opening quote is at `start`, or the end of the text.
size_t end_of_string(std::string_view text, size_t start);

// Mends what exporters write in place of JSON: NaN and infinity become null, and Latin-1 text becomes UTF-8.
std::string mend_json(std::string_view text, bool is_latin1);

// The line and column of the first fault in some JSON, and what it is. Empty if none is found.
std::string describe_json_fault(std::string_view text);

}  // namespace farframe::gltf
