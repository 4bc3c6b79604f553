#pragma once

#include "base/descriptor.h"
#include "base/error.h"
#include "protocol/asset_id.h"
#include "protocol/json/json.h"

namespace farframe {

struct Asset {
  Json facts;  // As GET /v1/assets/ID gives them.

  std::string id() const { return text("id"); }
  std::string name() const { return text("name"); }
  std::string kind() const { return text("kind"); }
  // The assets that a stored scene names.
  std::vector<std::string> uses() const;

 private:
  std::string text(std::string_view key) const;
};

struct OpenedAsset {
  Asset asset;
  Descriptor content;  // Read-only. It has been checked against its hash.
  size_t size = 0;
};

Error no_such_asset(std::string_view id);

}  // namespace farframe
