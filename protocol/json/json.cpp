#include "protocol/json/json.h"

#include <algorithm>
#include <map>

namespace farframe {

Json::Json(std::string text) {
  const size_t size = text.size();
  value_ = std::make_shared<const Shared<std::string>>(Shared<std::string>{std::move(text), size + 2, 0});
}

Json::Json(Array items) {
  Shared<Array> shared{std::move(items), 2, 1};
  for (const Json& item : shared.content) {
    shared.weight += item.weight();
    shared.depth = std::max(shared.depth, item.depth() + 1);
  }
  value_ = std::make_shared<const Shared<Array>>(std::move(shared));
}

Json::Json(Object members) {
  Shared<Object> shared{std::move(members), 2, 1};
  for (const auto& [key, value] : shared.content) {
    shared.weight += key.size() + 3 + value.weight();
    shared.depth = std::max(shared.depth, value.depth() + 1);
  }
  value_ = std::make_shared<const Shared<Object>>(std::move(shared));
}

const Json* Json::find(std::string_view key) const {
  if (!object()) return nullptr;
  const auto member = std::ranges::find(*object(), key, &Object::value_type::first);
  return member == object()->end() ? nullptr : &member->second;
}

const void* Json::identity() const {
  if (string()) return string();
  if (array()) return array();
  return object();
}

int Json::depth() const {
  if (const auto* items = std::get_if<Pointer<Array>>(&value_)) return (*items)->depth;
  if (const auto* members = std::get_if<Pointer<Object>>(&value_)) return (*members)->depth;
  return 0;
}

size_t Json::weight() const {
  if (const auto* text = std::get_if<Pointer<std::string>>(&value_)) return (*text)->weight;
  if (const auto* items = std::get_if<Pointer<Array>>(&value_)) return (*items)->weight;
  if (const auto* members = std::get_if<Pointer<Object>>(&value_)) return (*members)->weight;
  return 2;
}

bool Json::operator==(const Json& other) const {
  if (value_ == other.value_) return true;
  if (string() && other.string()) return *string() == *other.string();
  if (array() && other.array()) return *array() == *other.array();
  if (!object() || !other.object()) return false;
  using Sorted = std::map<std::string_view, Json>;
  return Sorted(object()->begin(), object()->end()) == Sorted(other.object()->begin(), other.object()->end());
}

}  // namespace farframe
