#pragma once

#include "server/loop/async.h"
#include "server/store/asset.h"
#include "server/store/picture_key.h"

// All that a server keeps: assets, the pictures drawn from them, and batches. Several servers may share one store.
//
// It is used on the loop's thread, and never makes that thread wait. Any text may be given as an id. Any call may throw
// `storage_failed`, and one that starts a client's request throws `busy` if the store is far behind. A change that has
// begun runs to its end even if its coroutine is cancelled.
namespace farframe {

// A file on its way into the store, one call at a time. It leaves nothing behind unless it is committed.
class Upload {
 public:
  struct Received {
    std::string id;
    std::optional<Asset> stored;  // Set if the store has it already, and then there is nothing more to do.
    Descriptor content;           // Otherwise this is for a worker to find its facts.
  };
  struct Committed {
    Asset asset;
    bool is_new;
  };

  virtual ~Upload() = default;
  // Each may throw `storage_full`.
  virtual Async<> append(Bytes block) = 0;
  // It also mends the stored copy, if that is damaged.
  virtual Async<Received> finish() = 0;
  virtual Async<Committed> commit(Asset asset) = 0;
};

struct PictureQuery {
  std::string asset;
  std::vector<std::string> settings;  // All else that the picture depends on.
  std::vector<std::string> named;     // The assets that the settings name.
  std::string known_tags;             // As in If-None-Match. A picture that the asker has is not read.
};

struct PictureLookup {
  Asset asset;
  std::optional<PictureKey> key;  // Empty if an asset that it needs has been deleted.
  bool is_known = false;          // To the asker, by its key.
  std::optional<CachedPicture> picture;
};

struct BatchItem {
  std::string batch, asset;
};

struct OwedItem {
  OptionValues options;
  OpenedAsset input;
};

// How an item ended.
struct ItemResult {
  struct File {
    std::string name;
    Bytes content;
  };

  Json::Object report;      // Its line in the batch's report.
  std::vector<File> files;  // None if it failed.
};

class Store {
 public:
  using Ids = std::vector<std::string>;
  struct Space {
    size_t used, limit;
  };
  struct BatchPage {
    Json::Array statuses;
    Json next;  // The id to go on after, or null.
  };

  virtual ~Store() = default;

  virtual Async<> check_writable() = 0;
  virtual Async<Space> space() = 0;
  // Throws `storage_full` unless that many more bytes fit.
  virtual Async<> check_room(size_t bytes) = 0;

  // `size` is 0 if it is unknown. A body that is on its way costs less to take than one whose client waits to be asked.
  virtual Async<std::unique_ptr<Upload>> begin_upload(size_t size, bool is_on_its_way) = 0;
  // These three throw `not_found` or `damaged`. Only opening may have to hash a large file.
  virtual Async<Asset> find_asset(std::string id) = 0;
  virtual Async<OpenedAsset> open_asset(std::string id) = 0;
  // Leaves the facts out, so it works even if they are damaged.
  virtual Async<OpenedAsset> open_content(std::string id) = 0;
  // In order of id. A damaged asset has only `id`, and `damaged`, which says what is wrong.
  virtual Async<std::vector<Asset>> list_assets(std::string after, size_t count) = 0;
  // Those of `ids` that are not stored.
  virtual Async<std::set<std::string>> missing_assets(std::set<std::string> ids) = 0;
  // Its pictures go with it. Throws `not_found`.
  virtual Async<> delete_asset(std::string id) = 0;

  // Throws as find_asset does.
  virtual Async<PictureLookup> find_picture(PictureQuery query) = 0;
  // Never throws: a cache that fails only costs time.
  virtual Async<> add_picture(PictureKey key, CachedPicture picture) = 0;

  // Gives its status. `assets` are distinct. `on_added` gets its id, even if the caller has gone. Throws `not_found`.
  virtual Async<Json> add_batch(Ids assets, OptionValues options, std::function<void(std::string)> on_added) = 0;
  // As GET /v1/batches/ID gives it. Throws `not_found` or `damaged`.
  virtual Async<Json> batch_status(std::string id) = 0;
  // Oldest first.
  virtual Async<BatchPage> list_batches(std::string after, size_t count) = 0;
  // Cancels a batch that is running, and gives its status. Removes any other. Throws `not_found`.
  virtual Async<std::optional<Json>> delete_batch(std::string id) = 0;
  // Throws `damaged`.
  virtual Async<Ids> batch_items(std::string id) = 0;
  // Empty if it has none yet. One that is damaged, or lost from a finished batch, is a failure with the code `damaged`.
  virtual Async<std::optional<ItemResult>> item_result(BatchItem item) = 0;

  // The rest is for those who work on batches. An item is owed until it has a result, or its batch is cancelled.
  virtual Async<Ids> batch_ids() = 0;
  // If none is owed, the batch lets go of its assets.
  virtual Async<Ids> owed_items(std::string batch) = 0;
  // Up to `count` of them, from `first` on, at a cost that suits a large batch.
  virtual Async<Ids> owed_items_from(BatchItem first, size_t count) = 0;
  // Whether it has neither finished nor been cancelled or deleted. One that has just finished lets go of its assets.
  virtual Async<bool> is_batch_open(std::string batch) = 0;
  // Empty unless it is owed.
  virtual Async<std::optional<OwedItem>> open_item(BatchItem item) = 0;
  // An asset as the batch holds it, even if it has been deleted since. Throws `not_found` or `damaged`.
  virtual Async<OpenedAsset> open_held_asset(BatchItem held) = 0;
  // Does nothing unless the item is owed, so the first result stands.
  virtual Async<> publish(BatchItem item, ItemResult result) = 0;
  // A random name, made once for each store, so that several clusters can share a queue's server.
  virtual Async<std::string> queue_name() = 0;
};

constexpr size_t batch_id_length = 32;

inline bool is_batch_id(std::string_view text) {
  return text.size() == batch_id_length && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace farframe
