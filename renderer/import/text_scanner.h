#pragma once

#include <bit>
#include <optional>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "base/error.h"

namespace farframe {

// Whether the start of a file has no control characters but those of text.
bool is_plain_text(std::string_view bytes);

// Whether a word is really several, or an indented one, joined by the no-break spaces that web pages put in text.
bool has_no_break_space(std::string_view word);

// The first CR or LF, or `end`.
const char* find_line_end(const char* at, const char* end);

// Cuts text into pieces of some hundred kilobytes that can be read side by side. Each piece after the first starts
// at a line for which `may_start` holds, given the text from there on. A line continued by a backslash is not cut.
std::vector<std::string_view> split_at_lines(std::string_view text, bool (*may_start)(std::string_view) = nullptr);

// Eight bytes of text, in which each digit is replaced by its value.
inline uint64_t load_digits(const char* at) {
  return load<uint64_t>(at) ^ 0x3030303030303030;
}

// Has bits set in each of those bytes that is no digit.
inline uint64_t non_digits_in(uint64_t digits) {
  return (digits | (digits + 0x0606060606060606)) & 0xF0F0F0F0F0F0F0F0;
}

// The number that the first 1 to 8 of them spell.
inline uint32_t value_of_digits(uint64_t digits, int count) {
  digits <<= 64 - 8 * count;
  // Neighbours merge into pairs, fours and then one number.
  digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF;
  digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFF;
  return static_cast<uint32_t>(digits * 10000 + (digits >> 32));
}

// Moves past up to eight digits and returns their value, which is zero if there are none. Eight bytes must be readable.
// Taking them all at once spares a branch on each, which is most of the time that a large text file takes.
inline uint32_t take_digits(const char*& at) {
  const uint64_t digits = load_digits(at);
  const int count = std::countr_zero(non_digits_in(digits)) / 8;
  if (count == 0) return 0;
  at += count;
  return value_of_digits(digits, count);
}

// Reads words and numbers from one piece of a text file. Lines may end in LF, CRLF or CR, and a backslash at the end
// of a line without a comment continues it. Only next_line and skip_empty_lines move past a line's end.
class TextScanner {
 public:
  // `piece` lies within `file`, which is kept for line numbers.
  TextScanner(std::string_view file, std::string_view piece)
      : file_(file), at_(piece.data()), end_(piece.data() + piece.size()) {}
  explicit TextScanner(std::string_view file) : TextScanner(file, file) {}

  bool at_end() const { return at_ == end_; }
  std::string_view remaining() const { return {at_, end_}; }
  void advance(size_t count) { at_ += count; }

  // Skips blanks. True at the end of the line, or at a "#" comment.
  bool at_line_end() {
    skip_blanks();
    return at_ == end_ || is_line_end(*at_) || *at_ == '#';
  }

  void skip_empty_lines() {
    while (at_ != end_ && is_space(*at_)) ++at_;
  }

  // Moves to the first word of the next line that has one.
  void next_line() {
    if (at_ != end_ && !is_line_end(*at_)) skip_line();
    skip_empty_lines();
  }

  // Empty at the end of the line.
  std::string_view word() {
    skip_blanks();
    const char* start = at_;
    while (at_ != end_ && !is_space(*at_)) ++at_;
    return {start, at_};
  }

  // Without blanks at either end.
  std::string_view rest_of_line();

  // Takes a decimal point or comma, and the spellings of NaN and infinity. Anything else is an error.
  double number() {
    skip_blanks();
    constexpr ptrdiff_t longest_short_number = 20;
    if (end_ - at_ < longest_short_number) return any_number();
    // A short decimal is one exact whole number over another, so dividing them rounds it correctly.
    const bool is_negative = *at_ == '-';
    const char *start = at_ + is_negative, *at = start;
    const int64_t whole = take_digits(at);
    if (at == start || at - start == 8) return any_number();
    auto value = static_cast<double>(whole);
    if (*at == '.') {
      static constexpr int64_t powers[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
      start = ++at;
      const int64_t fraction = take_digits(at), power = powers[at - start];
      value = static_cast<double>(whole * power + fraction) / static_cast<double>(power);
    }
    if (!is_space(*at)) return any_number();
    at_ = at;
    return value * (1 - 2 * is_negative);
  }

  // Reads a number as `number` does if one comes next, and otherwise stays put.
  std::optional<double> optional_number();

  // Throws `invalid_model`, naming the current line.
  template <class... Arguments>
  [[noreturn]] void fail(fmt::format_string<Arguments...> cause, Arguments&&... arguments) const {
    throw Error(ErrorCode::invalid_model, "line {}: {}", line_number(),
                fmt::format(cause, std::forward<Arguments>(arguments)...));
  }

  // For a word that is about to be passed over or refused: fails if it would be read but for a no-break space.
  void refuse_no_break_space(std::string_view word) const;

  static bool is_line_end(char c) { return c == '\n' || c == '\r'; }
  static bool is_space(char c) { return static_cast<unsigned char>(c) <= ' '; }

 private:
  void skip_blanks() {
    for (; at_ != end_; ++at_) {
      if (is_space(*at_) ? is_line_end(*at_) : (*at_ != '\\' || !skip_continuation())) return;
    }
  }
  // At a backslash: if the line ends there, moves to the last character of the line end.
  bool skip_continuation();
  void skip_line();
  double any_number();
  size_t line_number() const;

  std::string_view file_;
  const char* at_;
  const char* end_;
};

}  // namespace farframe
