// Most of libFuzzer's own mutations only break the syntax of JSON or XML. Half of the time, this makes one that keeps
// it: a number, a value, a member, a tag or a line is replaced, repeated or removed.

#include <algorithm>
#include <random>
#include <string>

namespace {

constexpr std::string_view edge_numbers[] = {
    "0",          "1",          "2",           "3",          "4",          "5",
    "7",          "16",         "-1",          "-2",         "0.5",        "255",
    "256",        "999",        "5121",        "5123",       "5126",       "65535",
    "65536",      "1e-45",      "1e-320",      "1e9",        "1e19",       "1e30",
    "-1e30",      "3e38",       "1e308",       "-1e308",     "nan",        "inf",
    "2147483647", "2147483648", "-2147483648", "4294967295", "4294967296", "18446744073709551615"};
constexpr std::string_view edge_values[] = {"null", "true", "0", "[]", "{}", "\"\"", "[[]]", "[0,0,0]"};

// Each piece is a stretch of the text, which is empty where it has nothing of the kind.
class Editor {
 public:
  Editor(std::string_view text, unsigned seed) : text_(text), random_(seed) {}

  std::string edit() {
    const bool is_json = text_.find("\":") != std::string_view::npos;
    switch (random_() % 8) {
      case 0:
        return is_json ? replaced(value(), value()) : replaced(item(), item());
      case 1:
        return is_json ? replaced(value(), any_of(edge_values)) : replaced(item(), "");
      case 2:
      case 3:
        return is_json ? replaced(after("{").substr(0, 0), std::string(member()) + ",")
                       : replaced(item().substr(0, 0), item());
      case 4:
        if (const std::string_view first = value_at(after("[")); is_json)
          return replaced(first.substr(0, 0), std::string(first) + ",");
        [[fallthrough]];
      default:
        return replaced(number(), any_of(edge_numbers));
    }
  }

 private:
  template <size_t N>
  std::string_view any_of(const std::string_view (&choices)[N]) {
    return choices[random_() % N];
  }

  std::string replaced(std::string_view piece, std::string_view with) const {
    return std::string(text_).replace(piece.data() - text_.data(), piece.size(), with);
  }

  // All the text from one of these characters on.
  std::string_view from(std::string_view characters) {
    size_t place = text_.find_first_of(characters, random_() % (text_.size() + 1));
    if (place == std::string_view::npos) place = text_.find_first_of(characters);
    return text_.substr(std::min(place, text_.size()));
  }

  std::string_view after(std::string_view characters) {
    const std::string_view rest = from(characters);
    return rest.substr(!rest.empty());
  }

  std::string_view number() {
    constexpr std::string_view characters = "0123456789.-";
    const size_t inside = from("0123456789").data() - text_.data();
    const std::string_view rest = text_.substr(text_.substr(0, inside).find_last_not_of(characters) + 1);
    return rest.substr(0, rest.find_first_not_of(characters));
  }

  // Up to the comma or bracket that ends it.
  static std::string_view value_at(std::string_view rest) {
    size_t size = 0;
    int depth = 0;
    for (bool is_quoted = false; size < rest.size(); ++size) {
      const char c = rest[size];
      is_quoted ^= c == '"';
      if (is_quoted) continue;
      depth += (c == '[' || c == '{') - (c == ']' || c == '}');
      if (depth < 0 || (depth == 0 && c == ',')) break;
    }
    return rest.substr(0, size);
  }

  std::string_view value() { return value_at(after(":[")); }

  std::string_view member() {
    const size_t colon = from(":").data() - text_.data();
    return value_at(text_.substr(text_.substr(0, colon).find_last_of("{,") + 1));
  }

  // A tag or a line.
  std::string_view item() {
    const std::string_view rest = from("<\n");
    const size_t end = std::min(rest.size(), rest.find(rest.starts_with('<') ? '>' : '\n', 1));
    return rest.substr(0, end + rest.starts_with('<'));
  }

  std::string_view text_;
  std::minstd_rand random_;
};

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t room);

extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t room, unsigned seed) {
  if (seed % 2 == 0) return LLVMFuzzerMutate(data, size, room);
  return Editor({data, size}, seed).edit().copy(data, room);
}
// NOLINTEND(readability-identifier-naming)
