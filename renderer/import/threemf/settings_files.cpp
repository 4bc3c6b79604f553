#include "renderer/import/threemf/settings_files.h"

#include "base/text.h"
#include "renderer/import/text_scanner.h"
#include "renderer/import/threemf/xml.h"

namespace farframe::threemf {

std::string_view setting(const Bytes& file, std::string_view key) {
  for (TextScanner scanner(file.view()); !scanner.at_end(); scanner.next_line()) {
    std::string_view word = scanner.word();
    if (word == ";") word = scanner.word();
    if (word == key && scanner.word() == "=") return scanner.rest_of_line();
  }
  return {};
}

std::vector<std::string_view> split_list(std::string_view list, char separator, size_t most) {
  std::vector<std::string_view> items;
  for (size_t at = 0; at < list.size() && items.size() < most;) {
    const size_t end = std::min(list.find(separator, at), list.size());
    items.push_back(trim(list.substr(at, end - at)));
    at = end + 1;
  }
  return items;
}

JsonPart::JsonPart(const Package& package, std::string_view name) {
  const auto file = package.open(name);
  if (!file) return;
  const simdjson::padded_string text(decode_text(*file).view());
  root_ = parser_.parse(text);
  if (!*this) throw Error(ErrorCode::invalid_model, "{} is not JSON", quote(name));
}

std::vector<JsonValue> items_of(const JsonValue& value) {
  std::vector<JsonValue> items;
  simdjson::dom::array list;
  if (value.get(list)) return items;
  for (const simdjson::dom::element item : list) items.emplace_back(simdjson::dom::element(item));
  return items;
}

std::string_view text_of(const JsonValue& value) {
  std::string_view text;
  return value.get(text) ? std::string_view() : text;
}

std::optional<double> number_of(const JsonValue& value) {
  double number = 0;
  return value.get(number) ? std::nullopt : std::optional(number);
}

std::optional<uint32_t> index_of(const JsonValue& value) {
  const std::optional<double> number = number_of(value);
  if (!number) return parse_index(text_of(value));
  return *number >= 0 && *number <= INT32_MAX ? std::optional(static_cast<uint32_t>(*number)) : std::nullopt;
}

}  // namespace farframe::threemf
