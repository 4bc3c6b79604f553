#pragma once

#include <optional>

#include <fcntl.h>

#include "server/store/asset.h"
#include "server/store/folder/data_folder.h"
#include "server/store/sha256.h"

namespace farframe {

// The two files of an asset, in the store or among a batch's links. Its functions throw `damaged`.
class AssetFiles {
 public:
  // Opens both now. Either may be missing.
  AssetFiles(const DataFolder& folder, std::string id, const std::filesystem::path& content,
             const std::filesystem::path& facts);

  bool has_any() const { return content_ || facts_; }
  bool has_both() const { return content_ && facts_; }
  Asset read_facts() const;
  // Checks all that takes no time. Returns false if the content's hash has yet to be checked.
  bool check_at_once(const Asset& asset) const;
  // Hashes the content, unless that has been done since it last changed.
  void check_content() const;
  void check_content_afresh() const;
  // Checks all that it gives.
  OpenedAsset open(bool needs_facts = true) &&;

 private:
  const Descriptor& require_content() const;
  void require_match(bool matches) const;
  Error damage(std::string_view fault) const;

  const DataFolder& folder_;
  std::string id_;
  Descriptor content_;
  std::optional<Bytes> facts_;
};

// An upload on its way into the store. It leaves nothing behind unless it is added.
class IncomingAsset {
 public:
  explicit IncomingAsset(const DataFolder& folder);

  void append(std::string_view bytes);
  // Returns the id. Nothing may be appended afterwards.
  std::string finish() { return hash_.finish(); }
  Descriptor open() const { return open_path(temporary_.path(), O_RDONLY); }

 private:
  friend class AssetStore;

  const DataFolder& folder_;
  Temporary temporary_;
  Descriptor file_;
  Sha256 hash_;
};

// Each asset is a folder with its content and its facts, so that one rename adds or removes both.
class AssetStore {
 public:
  explicit AssetStore(const DataFolder& folder) : folder_(folder) {}

  // Returns once the asset is safe on the disk: true, or false if it was already there. Throws `storage_full`.
  bool add(const IncomingAsset& content, const Asset& asset) const;
  // What an upload of an asset that is stored comes to.
  struct Renewal {
    bool is_stored = false;
    bool has_mended = false;     // Damaged content was replaced with a link to the upload.
    std::optional<Asset> asset;  // Empty if its facts are damaged. They take replace_facts.
  };
  Renewal renew(const IncomingAsset& content, const std::string& id) const;
  void replace_facts(const Asset& asset) const;
  // Whether this server has met a damaged asset that it has not seen mended or deleted.
  bool knows_of_damage() const;
  // Returns whether there was one.
  bool remove(std::string_view id) const;

  // Any text may be given as an id. A damaged asset is still contained. A missing folder throws `storage_failed`.
  bool contains(std::string_view id) const;
  std::optional<AssetFiles> files(std::string_view id) const;
  // Throws `damaged` for the damage that takes no time to see.
  std::optional<Asset> find(std::string_view id) const;
  // Makes `content` and `facts` hard links to its two files, which then outlast it. Returns whether there was one.
  bool link(std::string_view id, const std::filesystem::path& content, const std::filesystem::path& facts) const;
  // The first `count` ids that come after `after`, in order.
  std::vector<std::string> ids(std::string_view after, size_t count) const;
  // Their facts. A damaged asset has only `id`, and `damaged`, which says what is wrong.
  std::vector<Asset> list(std::string_view after, size_t count) const;

 private:
  std::filesystem::path place(std::string_view id) const { return folder_.place("assets", id); }
  void replace_file(const std::string& id, std::string_view name, const Temporary& fresh) const;

  const DataFolder& folder_;
};

}  // namespace farframe
