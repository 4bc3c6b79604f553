#include "renderer/import/gcode/commands.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "renderer/import/gcode/comments.h"
#include "renderer/import/text_scanner.h"

namespace farframe::gcode {
namespace {

using Kind = Command::Kind;

constexpr size_t padding = 16;  // Digits are read eight at a time.
constexpr uint32_t most_tools = 128;

bool is_digit(char c) {
  return static_cast<unsigned char>(c - '0') < 10;
}

bool is_blank(char c) {
  return c == ' ' || c == '\t';
}

constexpr double tenths[] = {1, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8};

// G-code has no exponents, and often no 0 before the point. Returns false if there is no digit.
[[gnu::always_inline]] inline bool take_number(const char*& at, double& value) {
  const bool is_negative = *at == '-';
  at += is_negative || *at == '+';
  const char* start = at;
  value = take_digits(at);
  for (; is_digit(*at); ++at) value = std::min(1e30, 10 * value + (*at - '0'));
  bool has_digits = at != start;
  if (*at == '.' || *at == ',') {
    start = ++at;
    const uint32_t fraction = take_digits(at);
    value += fraction * tenths[at - start];
    has_digits |= at != start;
    while (is_digit(*at)) ++at;
  }
  value = is_negative ? -value : value;
  return has_digits;
}

// Takes a number such as "123.456" or ".01234" from one load, by closing up the point. Returns false for any other.
[[gnu::always_inline]] inline bool take_short_decimal(const char*& at, double& value) {
  const uint64_t digits = load_digits(at), others = non_digits_in(digits);
  const int whole = std::countr_zero(others | uint64_t{1} << 63) / 8;
  const uint64_t after_point = others >> (8 * whole) >> 8;
  if (at[whole] != '.' || after_point == 0 || (after_point & 0xFF) != 0) return false;
  const int places = std::countr_zero(after_point) / 8;
  const uint64_t before_point = (uint64_t{1} << (8 * whole)) - 1;
  value = value_of_digits((digits & before_point) | (digits >> 8 & ~before_point), whole + places) * tenths[places];
  at += whole + 1 + places;
  return true;
}

// For each letter, its bit's place in Command::given. MakerBot and Mach3 call their extruders A and B.
enum Slot : uint8_t { x, y, z, i, j, e, r, p, unused = 9, other_extruder, no_letter };
constexpr std::array<Slot, 256> slots = [] {
  std::array<Slot, 256> table{};
  table.fill(no_letter);
  for (size_t letter = 0; letter < 26; ++letter) {
    const size_t place = std::string_view("xyzijerp").find(static_cast<char>('a' + letter));
    table['a' + letter] = table['A' + letter] = letter < 2 ? other_extruder : place > p ? unused : Slot(place);
  }
  return table;
}();

// Every line that it reads ends in a line end, with padding after that.
class LineReader {
 public:
  LineReader(std::string_view lines, Commands& commands)
      : at_(lines.data()), end_(lines.data() + lines.size()), commands_(commands) {}

  void run() {
    while (at_ < end_) {
      if (read_usual_move()) continue;
      if (TextScanner::is_space(*at_)) {
        ++at_;
      } else {
        read_line();
      }
    }
  }

 private:
  // Nearly every line of a file is like "G1 X123.456 Y78.9 E.01234".
  [[gnu::always_inline]] bool read_usual_move() {
    const char* at = at_;
    const auto take_word = [&](std::string_view start, double& value) __attribute__((always_inline)) {
      if (std::string_view(at, start.size()) != start) return false;
      at += start.size();
      return take_short_decimal(at, value) || take_number(at, value);
    };
    double to_x = 0, to_y = 0, fed = 0;
    if (!take_word("G1 X", to_x) || !take_word(" Y", to_y) || !take_word(" E", fed)) return false;
    at += *at == '\r';
    if (*at != '\n') return false;
    at_ = at + 1;
    commands_.list.emplace_back() = {.kind = Kind::line,
                                     .given = Command::has_x | Command::has_y | Command::has_e,
                                     .x = static_cast<float>(to_x),
                                     .y = static_cast<float>(to_y),
                                     .e = fed};
    return true;
  }

  std::string_view rest_of_line() {
    const char* start = at_;
    at_ = find_line_end(at_, end_);
    return trim({start, at_});
  }

  void add(Kind kind, uint32_t number = 0, double value = 0) {
    commands_.list.push_back({.kind = kind, .number = static_cast<uint8_t>(number), .e = value});
  }

  void add_text(Kind kind, uint32_t number, std::string_view text) {
    add(kind, number);
    commands_.texts.push_back(text);
  }

  void read_line() {
    const char letter = lower_case(*at_);
    if (letter == ';') return read_comment(trim(rest_of_line().substr(1)), commands_);
    if (letter == '(') return skip_brackets();
    const bool has_number = is_digit(at_[1]);
    // A bare position repeats a move.
    if (letter >= 'x' && letter <= 'z' && (has_number || at_[1] == '-' || at_[1] == '.')) return read_words(Kind::line);
    if (!has_number) return read_macro(rest_of_line());
    ++at_;
    const uint32_t number = take_digits(at_);
    if (letter == 'n') return;  // A line number.
    if (*at_ != '.') {
      if (letter == 'g' && read_g(number)) return;
      if (letter == 'm') return read_m(number, rest_of_line());
      if (letter == 't' && number < most_tools) add(Kind::tool, number);
    }
    rest_of_line();
  }

  void skip_brackets() {
    while (*at_ != ')' && !TextScanner::is_line_end(*at_)) ++at_;
    at_ += *at_ == ')';
  }

  // Returns whether it is known. Several modes may be set on one line.
  bool read_g(uint32_t number) {
    if (number <= 3 || number == 5) {
      // A Bezier curve is rare enough to be drawn as its chord.
      read_words(number == 2 ? Kind::clockwise_arc : number == 3 ? Kind::counter_clockwise_arc : Kind::line);
    } else if (number == 28 || number == 92) {
      read_words(number == 28 ? Kind::home : Kind::set_position);
    } else if (number == 20 || number == 21) {
      add(Kind::set_unit, 0, number == 20 ? 25.4 : 1);
    } else if (number == 90 || number == 91) {
      add(Kind::set_relative_moves, number == 91);
    } else {
      return number == 17;
    }
    return true;
  }

  void read_m(uint32_t number, std::string_view rest) {
    if (number == 82 || number == 83) return add(Kind::set_relative_extrusion, number == 83);
    if (number != 200 && number != 486) return;
    rest = trim(rest.substr(0, rest.find(';')));
    if (number == 200) {
      const std::string words = lower_case(rest);
      const size_t place = words.find('s') != std::string::npos ? words.find('s') : words.find('d');
      if (place != std::string::npos) add(Kind::set_volumetric, leading_number(words.substr(place + 1)) > 0);
      return;
    }
    if (rest.starts_with("S-")) return add(Kind::object_end);
    if (rest.starts_with('S')) {
      const size_t end = std::min(rest.find_first_not_of("0123456789", 1), rest.size());
      add_text(Kind::object_start, static_cast<uint32_t>(Label::marlin_number), rest.substr(1, end - 1));
      rest = trim(rest.substr(end));
    }
    if (rest.starts_with('A')) add_text(Kind::object_name, 0, rest.substr(1));
  }

  void read_macro(std::string_view line) {
    constexpr std::string_view start = "EXCLUDE_OBJECT_START NAME=";
    if (line.starts_with(start))
      add_text(Kind::object_start, static_cast<uint32_t>(Label::klipper_name), line.substr(start.size()));
    if (line.starts_with("EXCLUDE_OBJECT_END")) add(Kind::object_end);
  }

  // A word with no number, such as a template's "Y{depth}", is passed over.
  void read_words(Kind kind) {
    std::array<double, no_letter>
        values;  // NOLINT(cppcoreguidelines-pro-type-member-init): `given` says which are set.
    unsigned given = 0;
    const char* at = at_;
    for (;;) {
      if (const Slot slot = slots[static_cast<unsigned char>(*at)]; slot != no_letter) {
        ++at;
        given |= static_cast<unsigned>(take_number(at, values[slot]) || kind == Kind::home) << slot;
        at += *at == ' ';
      } else if (is_blank(*at)) {
        ++at;
      } else if (*at == '(') {
        at_ = at;
        skip_brackets();
        at = at_;
      } else if (*at == '{' || *at == '[') {
        while (!TextScanner::is_space(*at) && *at != ';') ++at;
      } else {
        break;
      }
    }
    at_ = at;
    if (*at == '\n') {
      ++at_;
    } else if (const std::string_view rest = rest_of_line(); rest == "; skirt" || rest == "; brim") {
      given |= Command::is_left_out;
    }
    if ((given >> other_extruder & 1) != 0 && (given & Command::has_e) == 0) {
      values[e] = values[other_extruder];
      given |= Command::has_e;
    }
    const auto value = [&](Slot slot) { return (given >> slot & 1) != 0 ? values[slot] : 0; };
    Command& command = commands_.list.emplace_back();
    command.kind = kind;
    command.given = static_cast<uint16_t>(given & (2 * Command::is_left_out - 1));
    command.x = static_cast<float>(value(x));
    command.y = static_cast<float>(value(y));
    command.z = static_cast<float>(value(z));
    command.e = value(e);
    if (kind == Kind::line) return;
    command.i = static_cast<float>((given & Command::has_r) != 0 ? values[r] : value(i));
    command.j = static_cast<float>(value(j));
    command.number = static_cast<uint8_t>(std::clamp(value(p), 0.0, 255.0));
  }

  const char* at_;
  const char* end_;
  Commands& commands_;
};

}  // namespace

void Commands::read(std::string_view file, std::string_view piece) {
  list.clear();
  texts.clear();
  if (piece.data() + piece.size() + padding > file.data() + file.size()) {
    padded_.assign(piece).append(padding, '\n');
    piece = std::string_view(padded_).substr(0, piece.size() + 1);
  }
  LineReader(piece, *this).run();
}

}  // namespace farframe::gcode
