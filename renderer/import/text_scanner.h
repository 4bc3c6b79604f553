#pragma once

#include <string_view>
#include <vector>

#include <fast_float/fast_float.h>

#include "renderer/scene/error.h"

namespace farframe {

// Whether the start of a file has no control characters but those of text.
bool is_plain_text(std::string_view bytes);

// Cuts text into pieces of some hundred kilobytes that can be read side by side. Each piece after the first starts
// at a line for which `may_start` holds, given the text from there on. A line continued by a backslash is not cut.
std::vector<std::string_view> split_at_lines(std::string_view text, bool (*may_start)(std::string_view) = nullptr);

// Reads words and numbers from one piece of a text file. Lines may end in LF, CRLF or CR, and a backslash at the end
// of a line continues it. Only next_line and skip_empty_lines move past a line's end.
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
    if (at_ != end_ && !is_line_end(*at_)) rest_of_line();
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
    double value = 0;
    const auto [after, error] = fast_float::from_chars(at_, end_, value);
    if (error != std::errc() || (after != end_ && !is_space(*after))) return unusual_number();
    at_ = after;
    return value;
  }

  // Throws `invalid_model`, naming the current line.
  template <class... Arguments>
  [[noreturn]] void fail(fmt::format_string<Arguments...> cause, Arguments&&... arguments) const {
    throw Error(ErrorCode::invalid_model, "line {}: {}", line_number(),
                fmt::format(cause, std::forward<Arguments>(arguments)...));
  }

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
  double unusual_number();
  size_t line_number() const;

  std::string_view file_;
  const char* at_;
  const char* end_;
};

}  // namespace farframe
