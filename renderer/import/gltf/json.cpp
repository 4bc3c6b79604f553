#include "renderer/import/gltf/json.h"

#include "renderer/import/gltf/json_text.h"

namespace farframe::gltf {

template <class T>
T Json::get(std::string_view kind, std::optional<T> fallback) const {
  if (!element_ && fallback) return *fallback;
  if (!element_) fail("is missing");
  T value{};
  if (element_->get(value)) fail(fmt::format("must be {}", kind));
  return value;
}

Json Json::parse(std::string_view text, simdjson::dom::parser& parser) {
  // Some writers pad with zeros where the format asks for spaces.
  text = text.substr(0, text.find_last_not_of(std::string_view("\0 \t\r\n", 5)) + 1);
  if (text.empty()) throw Error(ErrorCode::invalid_model, "the glTF file's JSON is empty");
  simdjson::dom::element root;
  simdjson::error_code fault = parser.parse(text.data(), text.size()).get(root);
  std::string mended;
  if (fault && fault != simdjson::CAPACITY) {
    mended = mend_json(text, !simdjson::validate_utf8(text));
    fault = parser.parse(mended).get(root);
  }
  if (fault == simdjson::CAPACITY || fault == simdjson::DEPTH_ERROR || fault == simdjson::MEMALLOC) {
    throw Error(ErrorCode::limit_exceeded, "the glTF file's JSON is too large or too deeply nested");
  }
  if (fault) {
    const std::string description = describe_json_fault(mended);
    throw Error(ErrorCode::invalid_model, "the glTF file is not valid JSON: {}",
                description.empty() ? simdjson::error_message(fault) : description);
  }
  Json json;
  json.element_ = root;
  return json;
}

Json Json::operator[](std::string_view key) const {
  Json member = *this;
  member.key_ = key;
  if (!element_) return member;
  const auto object = get<simdjson::dom::object>("an object");
  // Keys are searched one by one, so a huge object that is used many times would take quadratic time.
  constexpr size_t most_keys = 256;
  if (object.size() > most_keys) fail(fmt::format("has more than {} keys", most_keys));
  simdjson::dom::element value;
  member.element_ = object.at_key(key).get(value) || value.is_null() ? std::nullopt : std::optional(value);
  return member;
}

std::vector<Json> Json::items() const {
  std::vector<Json> items;
  if (!element_) return items;
  items.reserve(size());
  Json item = *this;
  if (list_.empty()) std::swap(item.list_, item.key_);
  for (const simdjson::dom::element value : get<simdjson::dom::array>("a list")) {
    item.element_ = value;
    if (list_.empty()) item.position_ = items.size();
    items.push_back(item);
  }
  return items;
}

size_t Json::size() const {
  return element_ ? get<simdjson::dom::array>("a list").size() : 0;
}

bool Json::flag(bool fallback) const {
  return is_number() ? number() != 0 : get<bool>("true or false", fallback);
}

std::string_view Json::text(std::optional<std::string_view> fallback) const {
  return get("a string", fallback);
}

double Json::number(std::optional<double> fallback) const {
  const double value = get("a number", fallback);
  // Much of what is read ends up in floats.
  constexpr double largest = std::numeric_limits<float>::max();
  return glm::clamp(value, -largest, largest);
}

size_t Json::whole(std::optional<size_t> fallback) const {
  if (!element_ && fallback) return *fallback;
  const double value = number();
  if (value < 0 || value > 0x1p40 || value != std::floor(value)) fail(fmt::format("can't be {}", value));
  return static_cast<size_t>(value);
}

size_t Json::index(size_t list_size) const {
  const size_t value = whole();
  if (value >= list_size) fail(fmt::format("refers to item {} of a list that holds {}", value, list_size));
  return value;
}

std::vector<double> Json::numbers() const {
  std::vector<double> values;
  values.reserve(size());
  for (const Json& item : items()) values.push_back(item.number());
  return values;
}

std::vector<double> Json::numbers(size_t count) const {
  if (size() != count) fail(fmt::format("must hold {} numbers", count));
  return numbers();
}

std::string Json::place() const {
  if (list_.empty()) return key_.empty() ? "top level" : fmt::format("\"{}\"", key_);
  const std::string item = fmt::format("{}[{}]", list_, position_);
  return key_.empty() ? item : fmt::format("\"{}\" of {}", key_, item);
}

void Json::fail(std::string_view fault) const {
  throw Error(ErrorCode::invalid_model, "the glTF file's {} {}", place(), fault);
}

}  // namespace farframe::gltf
