#pragma once

#include <string>
#include <string_view>

namespace farframe::step {

// What stands between a STEP string's apostrophes, as UTF-8. An escape that makes no sense stays as it is written.
std::string decode_string(std::string_view written);

}  // namespace farframe::step
