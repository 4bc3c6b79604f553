#include "renderer/import/text_scanner.h"

#include <algorithm>
#include <cmath>

#include <fast_float/fast_float.h>

#include "base/text.h"

namespace farframe {

const char* find_line_end(const char* at, const char* end) {
  constexpr uint64_t ones = 0x0101010101010101;
  while (end - at >= 8) {
    // The lowest bit that is set marks the first byte up to CR.
    const auto bytes = load<uint64_t>(at);
    const uint64_t controls = (bytes - ones * ('\r' + 1)) & ~bytes & (ones * 0x80);
    if (controls == 0) {
      at += 8;
      continue;
    }
    at += std::countr_zero(controls) / 8;
    if (TextScanner::is_line_end(*at)) return at;
    ++at;
  }
  return std::find_if(at, end, TextScanner::is_line_end);
}

bool is_plain_text(std::string_view bytes) {
  constexpr char escape = 27, end_of_file = 26;
  // Some programs pad a text file with zeros.
  bytes = bytes.substr(0, bytes.find_last_not_of('\0') + 1).substr(0, 1024);
  return std::ranges::none_of(
      bytes, [](unsigned char c) { return c < ' ' && (c < '\t' || c > '\r') && c != escape && c != end_of_file; });
}

bool has_no_break_space(std::string_view word) {
  constexpr std::string_view space = "\u00A0";
  return word.find(space) != std::string_view::npos && word.find_first_not_of(space) != std::string_view::npos;
}

std::vector<std::string_view> split_at_lines(std::string_view text, bool (*may_start)(std::string_view)) {
  constexpr size_t piece_size = 128 << 10;
  std::vector<std::string_view> pieces;
  while (text.size() > piece_size) {
    // Starting on a word keeps a backslash before the next line end in sight.
    const size_t word = text.find_last_not_of(" \t\r\n", piece_size);
    TextScanner scanner(text.substr(word == std::string_view::npos ? piece_size : word));
    do {
      scanner.next_line();
    } while (!scanner.at_end() && may_start && !may_start(scanner.remaining()));
    pieces.push_back(text.substr(0, text.size() - scanner.remaining().size()));
    text = scanner.remaining();
  }
  if (!text.empty()) pieces.push_back(text);
  return pieces;
}

std::string_view TextScanner::rest_of_line() {
  skip_blanks();
  const char* start = at_;
  for (const char* line = at_;; line = at_) {
    at_ = find_line_end(at_, end_);
    const std::string_view text = trim({line, at_});
    // A comment may end in a folder's name.
    if (at_ == end_ || !text.ends_with('\\') || text.find('#') != std::string_view::npos) break;
    at_ += remaining().starts_with("\r\n") ? 2 : 1;
  }
  return trim({start, at_});
}

void TextScanner::skip_line() {
  const char *end = find_line_end(at_, end_), *last = end - 1;
  while (last != at_ && is_space(*last)) --last;
  if (*last == '\\') {
    rest_of_line();
  } else {
    at_ = end;
  }
}

bool TextScanner::skip_continuation() {
  const char* after = at_ + 1;
  while (after != end_ && (*after == ' ' || *after == '\t')) ++after;
  if (after == end_ || !is_line_end(*after)) return false;
  at_ = after + (std::string_view(after, end_).starts_with("\r\n") ? 1 : 0);
  return true;
}

std::optional<double> TextScanner::optional_number() {
  const char* start = at_;
  const std::string_view written = word();
  // Old Microsoft runtimes print "1.#QNAN", "-1.#IND" and "1.#INF".
  if (written.find(".#") != std::string_view::npos || written.find(",#") != std::string_view::npos) return NAN;
  const size_t glued = std::min(written.find_first_of("#\\"), written.size());
  at_ -= written.size() - glued;
  std::string digits(written.substr(0, glued));
  if (digits.starts_with('+')) digits.erase(0, 1);
  if (digits.ends_with(',')) digits.pop_back();
  std::ranges::replace(digits, ',', '.');
  double value = 0;
  const auto [after, error] = fast_float::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc::invalid_argument && after == digits.data() + digits.size()) return value;
  at_ = start;
  return std::nullopt;
}

double TextScanner::any_number() {
  double plain = 0;
  const auto [after, error] = fast_float::from_chars(at_, end_, plain);
  if (error == std::errc() && (after == end_ || is_space(*after))) {
    at_ = after;
    return plain;
  }
  if (const auto value = optional_number()) return *value;
  const std::string_view written = word();
  if (written.empty()) fail("expected a number, but the {} ends", at_end() ? "file" : "line");
  refuse_no_break_space(written);
  fail("expected a number, but found {}", quote(written));
}

void TextScanner::refuse_no_break_space(std::string_view word) const {
  if (has_no_break_space(word)) fail("{} holds a no-break space (U+00A0); make it a plain one", quote(word));
}

size_t TextScanner::line_number() const {
  size_t line = 1;
  for (const char* c = file_.data(); c != at_; ++c) {
    line += *c == '\r' || (*c == '\n' && (c == file_.data() || c[-1] != '\r'));
  }
  return line;
}

}  // namespace farframe
