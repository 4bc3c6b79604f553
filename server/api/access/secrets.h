#pragma once

#include <cstdint>
#include <optional>
#include <string>

// What tokens, sessions and signed URLs have in common.
namespace farframe {

// The time that it takes tells nothing of either text, nor of where they differ.
bool is_same_secret(std::string_view given, std::string_view secret);

// In seconds since 1970.
int64_t unix_now();
// Up to ten digits, so that a time in milliseconds is not taken for one that never comes.
std::optional<int64_t> parse_unix_time(std::string_view text);

}  // namespace farframe
