#pragma once

#include <simdjson.h>

#include "renderer/import/threemf/package.h"

// The forms in which slicers keep their settings. What is missing or of another type reads as empty.
namespace farframe::threemf {

// The value on a line "key = value", which PrusaSlicer puts after "; ".
std::string_view setting(const Bytes& file, std::string_view key);

// The items of a setting's value, at most `most` of them.
std::vector<std::string_view> split_list(std::string_view list, char separator, size_t most);

using JsonValue = simdjson::simdjson_result<simdjson::dom::element>;

// A part of the package. Throws an Error if it is there but is not JSON.
class JsonPart {
 public:
  JsonPart(const Package& package, std::string_view name);

  explicit operator bool() const { return root_.error() == simdjson::SUCCESS; }
  // It lasts as long as this does.
  const JsonValue& root() const { return root_; }

 private:
  simdjson::dom::parser parser_;
  JsonValue root_ = simdjson::NO_SUCH_FIELD;
};

std::vector<JsonValue> items_of(const JsonValue& value);
std::string_view text_of(const JsonValue& value);
std::optional<double> number_of(const JsonValue& value);
// A whole number, which may be written as text.
std::optional<uint32_t> index_of(const JsonValue& value);

}  // namespace farframe::threemf
