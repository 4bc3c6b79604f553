#include "protocol/schema/schema.h"

#include <algorithm>

#include "protocol/problem.h"

namespace farframe {
namespace {

Json::Object values_of(const Option& option) {
  try {
    Settings unused;
    option.set(unused, "?");
  } catch (const UnexpectedValue& refusal) {
    if (!refusal.schema.empty()) return refusal.schema;
  }
  return {{"type", "string"}};
}

Json fill_in(const Json& json) {
  if (json == Json("$error_codes")) return Json::Array(error_code_names().begin(), error_code_names().end());
  if (const Json* name = json.find("$option")) return option_schema(find_option(*name->string()));
  if (json.array()) {
    Json::Array items = *json.array();
    for (Json& item : items) item = fill_in(item);
    return items;
  }
  if (!json.object()) return json;
  Json::Object members = *json.object();
  for (auto& [key, value] : members) value = fill_in(value);
  return members;
}

}  // namespace

Json option_schema(const Option& option) {
  Json::Object schema = values_of(option);
  const bool is_text = schema.front().second == Json("string");
  if (!option.default_value.empty())
    schema.emplace_back("default", is_text ? Json(option.default_value) : Json::parse(option.default_value));
  schema.emplace_back("description", option.help);
  return schema;
}

Json fill_in_schemas(std::string_view document) {
  return fill_in(Json::parse(document));
}

Json::Object scene_schemas() {
  constexpr std::string_view document =
#include "embedded/scene.json.inc"
      ;
  return *fill_in_schemas(document).object();
}

std::span<const std::string_view> error_code_names() {
  // A number past the last code has the name of another.
  constexpr int most_codes = 64;
  static const std::vector<std::string_view> names = [] {
    std::vector<std::string_view> found;
    for (int code = 0; code < most_codes; ++code) {
      const std::string_view name = code_name(static_cast<ErrorCode>(code));
      if (std::ranges::count(found, name) == 0) found.push_back(name);
    }
    return found;
  }();
  return names;
}

}  // namespace farframe
