#include "base/text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include <boost/locale/encoding_utf.hpp>
#include <fast_float/fast_float.h>
#include <fmt/core.h>

namespace farframe {
namespace {

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t replace = diagonal + (lower_case(letter) != lower_case(b[j]));
      diagonal = std::exchange(row[j + 1], std::min({replace, row[j] + 1, row[j + 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

Bytes decode_text(const Bytes& file) {
  const std::string_view bytes = file.view();
  if (bytes.starts_with("\xEF\xBB\xBF")) return file.slice(3);
  const bool big_endian = bytes.starts_with("\xFE\xFF");
  if (!big_endian && !bytes.starts_with("\xFF\xFE")) return file;
  std::u16string units(bytes.size() / 2 - 1, 0);
  for (size_t i = 0; i < units.size(); ++i) {
    const auto unit = load<char16_t>(&bytes[2 + 2 * i]);
    units[i] = big_endian ? __builtin_bswap16(unit) : unit;
  }
  return Bytes(boost::locale::conv::utf_to_utf<char>(units));
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = lower_case(c);
  return lower;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](char x, char y) { return lower_case(x) == lower_case(y); });
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string percent_decode(std::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    const char* digits = text.data() + i + 1;
    unsigned char byte = 0;
    const bool escaped =
        text[i] == '%' && i + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    decoded += escaped ? static_cast<char>(byte) : text[i];
    if (escaped) i += 2;
  }
  return decoded;
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::string printable(std::string_view text) {
  std::string shown(text);
  std::ranges::replace_if(
      shown, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return shown;
}

std::string quote(std::string_view text) {
  constexpr size_t longest = 120;
  return fmt::format("\"{}{}\"", printable(text.substr(0, longest)), text.size() > longest ? "..." : "");
}

std::string list_choices(std::span<const std::string_view> choices) {
  constexpr size_t most_listed = 48;
  std::string list;
  for (size_t i = 0; i < choices.size(); ++i) {
    if (i == most_listed) return fmt::format("{} or one of {} more", list, choices.size() - i);
    if (i > 0) list += i + 1 == choices.size() ? " or " : ", ";
    list += choices[i].substr(0, 80);
  }
  return list;
}

std::string suggest(std::string_view word, std::span<const std::string_view> known) {
  constexpr size_t longest_compared = 64;
  word = word.substr(0, longest_compared);
  std::optional<std::string_view> nearest;
  size_t least = std::max<size_t>(3, word.size() / 2);
  for (const std::string_view candidate : known) {
    const size_t distance = edit_distance(word, candidate.substr(0, longest_compared));
    if (distance < least && distance < std::max(word.size(), candidate.size())) {
      least = distance;
      nearest = candidate;
    }
  }
  return nearest ? fmt::format("did you mean {}?", quote(*nearest)) : "expected " + list_choices(known);
}

}  // namespace farframe
