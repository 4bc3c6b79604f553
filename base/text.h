#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/bytes.h"

namespace farframe {

// The text of a file as UTF-8, without its byte order mark.
Bytes decode_text(const Bytes& file);

constexpr char lower_case(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}
std::string lower_case(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);
std::string_view trim(std::string_view text);

// Turns each "%xx" into its byte. Any other "%" stays.
std::string percent_decode(std::string_view text);

// The finite number that all of `text` spells, if it does.
std::optional<double> parse_number(std::string_view text);

// With "?" for each control character, so that it can't break a line or steer a terminal.
std::string printable(std::string_view text);

// Users' text for a message: in quotes, on one line, and cut short if long.
std::string quote(std::string_view text);

// "a, b or c"
std::string list_choices(std::span<const std::string_view> choices);

// 'did you mean "x"?' if one of `known` is close to `word`, else "expected a, b or c".
std::string suggest(std::string_view word, std::span<const std::string_view> known);

}  // namespace farframe
