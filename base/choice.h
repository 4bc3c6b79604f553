#pragma once

#include <span>
#include <string>

namespace farframe {

// The index of the item that `wanted` picks: by its name, its number from `first`, or its name in other letter case.
// Throws `invalid_option` with the choices. `option` is the option's name.
size_t choose_by_name_or_number(std::string_view option, std::string_view wanted, std::span<const std::string> names,
                                int first = 1);

}  // namespace farframe
