#include "protocol/schema/schema.h"

#include <algorithm>

#include "base/text.h"
#include "protocol/json/field.h"
#include "protocol/problem.h"

namespace farframe {
namespace {

Json fill_in(const Json& json) {
  if (json == Json("$error_codes")) return Json::Array(error_code_names().begin(), error_code_names().end());
  if (const Json* name = json.find("$option")) return option_schema(find_option(*name->string()));
  if (json.array()) {
    Json::Array items = *json.array();
    for (Json& item : items) item = fill_in(item);
    return items;
  }
  if (!json.object()) return json;
  Json::Object members;
  for (const auto& [key, value] : *json.object()) {
    if (key != "$options") members.emplace_back(key, fill_in(value));
  }
  if (const auto named = Field(json).find("$options")) {
    const auto place = named->choice<Option::Place>({"none", "top", "output", "camera", "model"});
    for (const Option& option : all_options()) {
      if (option.is_in(place) && !json.find(option.name)) members.emplace_back(option.name, option_schema(option));
    }
  }
  return members;
}

}  // namespace

Json option_schema(const Option& option) {
  Json::Object schema = option.schema;
  const bool is_text = option.form != Option::Form::on_or_off && !parse_number(option.default_value);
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
