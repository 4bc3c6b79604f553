#include "server/store/asset.h"

#include "base/text.h"

namespace farframe {

std::vector<std::string> Asset::uses() const {
  std::vector<std::string> ids;
  const Json* list = facts.find("assets");
  if (!list || !list->array()) return ids;
  for (const Json& id : *list->array()) {
    if (id.string()) ids.push_back(*id.string());
  }
  return ids;
}

std::string Asset::text(std::string_view key) const {
  const Json* value = facts.find(key);
  return value && value->string() ? *value->string() : "";
}

Error no_such_asset(std::string_view id) {
  if (is_asset_id(id)) return {ErrorCode::not_found, "there is no asset {}; POST /v1/assets stores one", id};
  return {ErrorCode::not_found, "there is no asset {}; an id is 64 lower-case hex digits", quote(id)};
}

}  // namespace farframe
