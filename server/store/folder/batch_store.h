#pragma once

#include "server/store/folder/asset_store.h"
#include "server/store/store.h"

namespace farframe {

// A batch's state is whatever is on disk, so it outlasts a server and may be shared by several:
//
//   batches/ID/manifest.json   its options, its size and the hash of `items`
//              items           the assets to draw, a line each
//              assets/         hard links to all that it reads, until it has finished
//              results/ASSET   published with link(), so the first writer wins
//              failed/ASSET    a mark on the results that may be errors, which saves opening the others
//              cancelled       a mark
//   queue-name                 see queue_name()
//
// Any text may be given as an id. What has no comment here is as in Store.
class BatchStore {
 public:
  explicit BatchStore(const DataFolder& folder) : folder_(folder), assets_(folder) {}

  // Returns its id, once it is safe on the disk.
  std::string add(const std::vector<std::string>& items, const OptionValues& options) const;
  std::optional<Json> cancel_or_remove(std::string_view id) const;
  // Gives the batches that hold an asset the files that it has in the store, after those were mended.
  void relink(const std::string& asset) const;

  std::vector<std::string> ids() const;
  Store::BatchPage list(std::string_view after, size_t count) const;
  Json status(std::string_view id) const;
  std::vector<std::string> items(std::string_view id) const;
  // The items that are owed. If there are none, the batch lets go of its assets.
  std::vector<std::string> take_stock(std::string_view id) const;
  // Takes stock only if the batch may have finished, which costs little to rule out.
  void tidy(std::string_view id) const;
  // It lists no folder.
  std::vector<std::string> owed_from(const BatchItem& first, size_t count) const;
  // As far as stock has been taken.
  bool is_open(std::string_view id) const;
  std::string queue_name() const;

  std::optional<OwedItem> open_item(const BatchItem& item) const;
  OpenedAsset open_held(const BatchItem& held) const;
  void publish(const BatchItem& item, const ItemResult& result) const;
  std::optional<ItemResult> result(const BatchItem& item) const;
  // Reads all of a batch, and returns what is damaged.
  std::vector<Error> find_damage(const std::string& id) const;

 private:
  std::filesystem::path place(std::string_view id) const;
  std::optional<Json> manifest(std::string_view id) const;
  std::optional<Json> find_status(std::string_view id) const;
  bool is_owed(const BatchItem& item) const;
  bool has_finished(std::string_view id) const;
  // Throws `damaged`.
  std::optional<ItemResult> read_result(const BatchItem& item) const;

  const DataFolder& folder_;
  AssetStore assets_;
};

}  // namespace farframe
