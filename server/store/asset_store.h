#pragma once

#include <optional>

#include "protocol/asset_id.h"
#include "protocol/json/json.h"
#include "server/store/data_folder.h"
#include "server/store/sha256.h"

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

// Reads a file of facts. Empty if it is missing.
std::optional<Asset> read_asset(std::string_view id, const std::filesystem::path& facts);

// An upload on its way into the store. It leaves nothing behind unless it is added.
class IncomingAsset {
 public:
  explicit IncomingAsset(const DataFolder& folder);

  void append(std::string_view bytes);
  // Returns the id. Nothing may be appended afterwards.
  std::string finish() { return hash_.finish(); }
  Descriptor open() const;

 private:
  friend class AssetStore;

  Temporary temporary_;
  Descriptor file_;
  Sha256 hash_;
};

// Each asset is a folder with its content and its facts, so that one rename adds or removes both.
class AssetStore {
 public:
  explicit AssetStore(const DataFolder& folder) : folder_(folder) {}

  std::shared_ptr<IncomingAsset> begin() const { return std::make_shared<IncomingAsset>(folder_); }
  // Returns once the asset is safe on the disk: true, or false if it was already there. Throws `storage_full`.
  bool add(const IncomingAsset& content, const Asset& asset) const;
  // Returns whether there was one.
  bool remove(std::string_view id) const;

  // Any text may be given as an id.
  bool contains(std::string_view id) const;
  std::optional<Asset> find(std::string_view id) const;
  Descriptor open(std::string_view id) const;  // Read-only, or empty.
  // Makes `content` and `facts` hard links to its two files, which then outlast it. Returns whether there was one.
  bool link(std::string_view id, const std::filesystem::path& content, const std::filesystem::path& facts) const;
  // The first `count` whose ids come after `after`, in that order.
  std::vector<Asset> list(std::string_view after, size_t count) const;

  const DataFolder& folder() const { return folder_; }

 private:
  std::filesystem::path place(std::string_view id) const { return folder_.place("assets", id); }

  const DataFolder& folder_;
};

}  // namespace farframe
