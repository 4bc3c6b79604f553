#pragma once

#include "server/store/asset_store.h"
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
// Any text may be given as an id. Copies are cheap, and any thread may use one.
class BatchStore {
 public:
  explicit BatchStore(const AssetStore& assets) : assets_(assets) {}

  const StoredBytes& stored() const { return assets_.folder().stored(); }

  // Returns its id, once it is safe on the disk. `items` are distinct. Throws `not_found`.
  std::string add(const std::vector<std::string>& items, const OptionValues& options) const;
  void cancel(std::string_view id) const;
  void remove(std::string_view id) const;
  // Gives the batches that hold an asset the files that it has in the store, after those were mended.
  void relink(const std::string& asset) const;

  // Oldest first.
  std::vector<std::string> ids() const;
  Store::BatchPage list(std::string_view after, size_t count) const;
  Json require_status(std::string_view id) const;
  // As GET /v1/batches/ID gives it. This and the next two throw `damaged` if its manifest or its items are.
  std::optional<Json> status(std::string_view id) const;
  std::vector<std::string> items(std::string_view id) const;
  // The items that have no result and still need one. If there are none, the batch lets go of its assets.
  std::vector<std::string> take_stock(std::string_view id) const;
  // Takes stock only if the batch may have finished, which costs little to rule out.
  void tidy(std::string_view id) const;
  // Up to `count` of the items that are owed, from `first` on. It lists no folder.
  std::vector<std::string> owed_from(const BatchItem& first, size_t count) const;
  // Whether it has neither finished nor been cancelled or deleted, as far as stock has been taken.
  bool is_open(std::string_view id) const;
  // A random name, made once for each data folder, so that several clusters can share a queue's server.
  std::string queue_name() const;

  // Empty if the item needs no work.
  std::optional<OwedItem> open_item(const BatchItem& item) const;
  OpenedAsset open_held(const BatchItem& held) const;
  // Does nothing if the item has a result, or its batch is cancelled or gone.
  void publish(const BatchItem& item, const ItemResult& result) const;
  // One that is damaged, or lost from a finished batch, is a failure with the code `damaged`.
  std::optional<ItemResult> result(const BatchItem& item) const;
  // Reads all of a batch, and returns what is damaged.
  std::vector<Error> find_damage(const std::string& id) const;

 private:
  std::filesystem::path place(std::string_view id) const;
  const DataFolder& folder() const { return assets_.folder(); }
  std::optional<Json> manifest(std::string_view id) const;
  bool is_owed(const BatchItem& item) const;
  bool has_finished(std::string_view id) const;
  // Throws `damaged`.
  std::optional<ItemResult> read_result(const BatchItem& item) const;

  const AssetStore& assets_;
};

// What stands in a list for a batch that has no status.
Json damaged_status(std::string_view id, const Error& damage);

}  // namespace farframe
