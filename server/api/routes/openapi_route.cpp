#include "protocol/json/field.h"
#include "protocol/json/patch.h"
#include "protocol/schema/schema.h"
#include "server/api/replies.h"
#include "server/api/routes/routes.h"

namespace farframe {
namespace {

// Adds to openapi.json what the program knows: its version, the scene's schemas and the options. An operation asks for
// those by naming its use in "x-options".
Json describe_api() {
  constexpr std::string_view text =
#include "embedded/openapi.json.inc"
      ;
  const Json document = fill_in_schemas(text);
  Json::Array patch;
  const auto add = [&](const std::string& path, const Json& value) {
    patch.emplace_back(Json::Object{{"op", "add"}, {"path", path}, {"value", value}});
  };
  add("/info/version", FARFRAME_VERSION);
  for (const auto& [name, schema] : scene_schemas()) add("/components/schemas/" + name, schema);
  for (const Option& option : all_options()) {
    const Json schema = option_schema(option);
    Json::Object parameter{{"name", option.name}, {"in", "query"}, {"description", option.help}, {"schema", schema}};
    if (option.form == Option::Form::list || option.form == Option::Form::color)
      parameter.emplace_back("explode", false);
    add(fmt::format("/components/parameters/{}", option.name), parameter);
    if (option.is_for(Use::stored))
      add(fmt::format("/components/schemas/BatchOptions/properties/{}", option.name), schema);
  }
  for (const auto& [path, item] : Field(document).require("paths").members()) {
    for (const auto& [method, operation] : item.members()) {
      const auto use = operation.find("x-options");
      for (const Option& option : all_options()) {
        if (!use || !option.is_for(use->choice<Use>({"upload", "stored", "thumbnails", "stream", "facts"}))) continue;
        add(operation.pointer() + "/parameters/-",
            Json::Object{{"$ref", fmt::format("#/components/parameters/{}", option.name)}});
      }
    }
  }
  return apply_patch(document, Field(patch));
}

}  // namespace

Async<net::Response> routes::openapi(const Call& /*call*/) {
  static const net::Response description = json_reply(describe_api());
  co_return description;
}

}  // namespace farframe
