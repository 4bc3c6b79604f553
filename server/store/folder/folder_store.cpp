// Each call is one trip to a background thread, where the classes beside this file wait for the disk.

#include "server/store/folder/folder_store.h"

#include <algorithm>

#include "server/store/folder/batch_store.h"
#include "server/store/folder/picture_cache.h"

namespace farframe {
namespace {

// What background threads use. Each job holds it, since a job may outlast the store.
struct Disk {
  Disk(const DataFolder& its_folder, size_t cache_size) : folder(its_folder), pictures(folder, cache_size) {}

  const DataFolder& folder;
  AssetStore assets{folder};
  BatchStore batches{folder};
  PictureCache pictures;
};

// Runs `work(disk)` on a background thread.
class DiskThreads {
 public:
  DiskThreads(EventLoop& its_loop, std::shared_ptr<Disk> disk) : loop(its_loop), disk_(std::move(disk)) {}

  template <class Work>
  auto run(Work work) const {
    return offload(loop, [disk = disk_, work = std::move(work)]() mutable {
      try {
        return work(*disk);
      } catch (const std::system_error&) {
        throw disk->folder.current_failure();
      }
    });
  }

  // For work that starts a client's request.
  template <class Work>
  Async<std::invoke_result_t<Work, Disk&>> admit(Work work) const {
    if (loop.is_backed_up()) throw Error(ErrorCode::busy, "the server's disk is behind; try again in a moment");
    co_return co_await run(std::move(work));
  }

  EventLoop& loop;

 private:
  std::shared_ptr<Disk> disk_;
};

// A store that is full still reads an upload that may mend an asset, since only the hash can tell. That is any upload
// if damage is known, and otherwise one that costs little to take.
void check_room_to_read(const Disk& disk, size_t size, bool is_on_its_way) {
  constexpr size_t largest_cheap = 16 << 20;
  const bool may_mend = (is_on_its_way && size <= largest_cheap) || disk.assets.knows_of_damage();
  if (!may_mend || size > disk.folder.stored().limit()) disk.folder.stored().check_room(size);
}

class FolderUpload : public Upload {
 public:
  explicit FolderUpload(DiskThreads threads) : threads_(std::move(threads)) {}
  // Removing the file is work for the disk too.
  ~FolderUpload() override {
    threads_.loop.offload([last_owner = std::move(state_)] {}, [] {});
  }

  Async<> begin(size_t size, bool is_on_its_way) {
    return threads_.admit([=, state = state_](Disk& disk) {
      check_room_to_read(disk, size, is_on_its_way);
      disk.folder.check_writable();
      state->file.emplace(disk.folder);
    });
  }

  Async<> append(Bytes block) override {
    size_ += block.size();
    return threads_.run([block, state = state_, size = size_](Disk& disk) {
      check_room_to_read(disk, size, true);
      state->file->append(block.view());
    });
  }

  Async<Received> finish() override {
    return threads_.run([state = state_, size = size_](Disk& disk) {
      const std::string id = state->file->finish();
      const AssetStore::Renewal renewal = disk.assets.renew(*state->file, id);
      if (renewal.has_mended) disk.batches.relink(id);
      if (renewal.asset) return Received{id, renewal.asset};
      state->is_stored = renewal.is_stored;
      if (!renewal.is_stored) disk.folder.stored().check_room(size);
      return Received{id, std::nullopt, state->file->open()};
    });
  }

  Async<Committed> commit(Asset asset) override {
    return threads_.run([state = state_, asset = std::move(asset)](Disk& disk) {
      if (state->is_stored) {
        disk.assets.replace_facts(asset);
        disk.batches.relink(asset.id());
      } else if (disk.assets.add(*state->file, asset)) {
        return Committed{asset, true};
      }
      return Committed{disk.assets.find(asset.id()).value_or(asset), false};
    });
  }

 private:
  struct State {
    std::optional<IncomingAsset> file;
    bool is_stored = false;  // The store has its content, but with damaged facts.
  };

  DiskThreads threads_;
  std::shared_ptr<State> state_ = std::make_shared<State>();
  size_t size_ = 0;
};

template <class T>
T require(std::optional<T> found, const std::string& asset) {
  if (!found) throw no_such_asset(asset);
  return std::move(*found);
}

PictureLookup look_up(const Disk& disk, PictureQuery& query) {
  PictureLookup found{require(disk.assets.find(query.asset), query.asset)};
  std::set<std::string> shown(query.named.begin(), query.named.end());
  for (const std::string& id : found.asset.uses()) shown.insert(id);
  if (!std::ranges::all_of(shown, [&](const std::string& id) { return disk.assets.contains(id); })) return found;
  shown.insert(query.asset);
  query.settings.insert(query.settings.end(), {query.asset, found.asset.name()});
  found.key.emplace(query.settings, std::move(shown));
  found.is_known = query.known_tags == "*" || query.known_tags.find('"' + found.key->hash + '"') != std::string::npos;
  // A cached picture was drawn from content that was whole, so it need not wait for the hash.
  if (!found.is_known) found.picture = disk.pictures.find(*found.key);
  return found;
}

class FolderStore : public Store {
 public:
  explicit FolderStore(DiskThreads threads) : threads_(std::move(threads)) {}
  ~FolderStore() override { end_of_tidying_.request_stop(); }

  Async<> check_writable() override {
    return threads_.admit([](Disk& disk) { disk.folder.check_writable(); });
  }
  Async<Space> space() override {
    return threads_.admit([](Disk& disk) { return Space{disk.folder.stored().used(), disk.folder.stored().limit()}; });
  }
  Async<> check_room(size_t bytes) override {
    return threads_.run([=](Disk& disk) { disk.folder.stored().check_room(bytes); });
  }

  Async<std::unique_ptr<Upload>> begin_upload(size_t size, bool is_on_its_way) override {
    auto upload = std::make_unique<FolderUpload>(threads_);
    co_await upload->begin(size, is_on_its_way);
    co_return upload;
  }
  Async<Asset> find_asset(std::string id) override {
    return threads_.admit([=](Disk& disk) { return require(disk.assets.find(id), id); });
  }
  Async<OpenedAsset> open_asset(std::string id) override {
    return threads_.admit([=](Disk& disk) { return require(disk.assets.files(id), id).open(); });
  }
  Async<OpenedAsset> open_content(std::string id) override {
    return threads_.admit([=](Disk& disk) { return require(disk.assets.files(id), id).open(false); });
  }
  Async<std::vector<Asset>> list_assets(std::string after, size_t count) override {
    return threads_.admit([=](Disk& disk) { return disk.assets.list(after, count); });
  }
  Async<std::set<std::string>> missing_assets(std::set<std::string> ids) override {
    return threads_.run([ids = std::move(ids)](Disk& disk) mutable {
      std::erase_if(ids, [&](const std::string& id) { return disk.assets.contains(id); });
      return std::move(ids);
    });
  }
  Async<> delete_asset(std::string id) override {
    return threads_.admit([=](Disk& disk) {
      const bool was_stored = disk.assets.remove(id);
      // Even if it was not, so that asking again finishes what a crash cut short.
      if (is_asset_id(id)) disk.pictures.forget(id);
      if (!was_stored) throw no_such_asset(id);
    });
  }

  Async<PictureLookup> find_picture(PictureQuery query) override {
    return threads_.admit([query = std::move(query)](Disk& disk) mutable { return look_up(disk, query); });
  }
  Async<> add_picture(PictureKey key, CachedPicture picture) override {
    const auto add = [=](Disk& disk) { disk.pictures.add(key, picture); };
    if (!threads_.loop.is_backed_up()) co_await threads_.run(add);
  }

  Async<Json> add_batch(Ids assets, OptionValues options, std::function<void(std::string)> on_added) override {
    return threads_.admit([=, &loop = threads_.loop, assets = std::move(assets)](Disk& disk) {
      const std::string id = disk.batches.add(assets, options);
      loop.post([=] { on_added(id); });
      return disk.batches.status(id);
    });
  }
  Async<Json> batch_status(std::string id) override {
    return threads_.admit([=](Disk& disk) { return disk.batches.status(id); });
  }
  Async<BatchPage> list_batches(std::string after, size_t count) override {
    return threads_.admit([=](Disk& disk) { return disk.batches.list(after, count); });
  }
  Async<std::optional<Json>> delete_batch(std::string id) override {
    return threads_.admit([=](Disk& disk) { return disk.batches.cancel_or_remove(id); });
  }
  Async<Ids> batch_items(std::string id) override {
    return threads_.run([=](Disk& disk) { return disk.batches.items(id); });
  }
  Async<std::optional<ItemResult>> item_result(BatchItem item) override {
    return threads_.run([=](Disk& disk) { return disk.batches.result(item); });
  }

  Async<Ids> batch_ids() override {
    return threads_.run([](Disk& disk) { return disk.batches.ids(); });
  }
  Async<Ids> owed_items(std::string batch) override {
    return threads_.run([=](Disk& disk) { return disk.batches.take_stock(batch); });
  }
  Async<Ids> owed_items_from(BatchItem first, size_t count) override {
    return threads_.run([=](Disk& disk) { return disk.batches.owed_from(first, count); });
  }
  Async<bool> is_batch_open(std::string batch) override {
    return threads_.run([=](Disk& disk) {
      disk.batches.tidy(batch);
      return disk.batches.is_open(batch);
    });
  }
  Async<std::optional<OwedItem>> open_item(BatchItem item) override {
    return threads_.run([=](Disk& disk) { return disk.batches.open_item(item); });
  }
  Async<OpenedAsset> open_held_asset(BatchItem held) override {
    return threads_.run([=](Disk& disk) { return disk.batches.open_held(held); });
  }
  Async<> publish(BatchItem item, ItemResult result) override {
    return threads_.run([item, result = std::move(result)](Disk& disk) { disk.batches.publish(item, result); });
  }
  Async<std::string> queue_name() override {
    return threads_.run([](Disk& disk) { return disk.batches.queue_name(); });
  }

 private:
  Async<> keep_tidy() {
    const auto tidy = [stop = end_of_tidying_.get_token()](Disk& disk) {
      disk.folder.sweep();
      disk.folder.stored().recount(stop);
      disk.pictures.trim();
    };
    while (true) {
      co_await threads_.run(tidy);
      co_await sleep_for(threads_.loop, std::chrono::minutes(10));
    }
  }

  DiskThreads threads_;
  std::stop_source end_of_tidying_;
  Async<> tidying_ = keep_tidy();
};

}  // namespace

std::unique_ptr<Store> make_folder_store(EventLoop& loop, const DataFolder& folder, size_t cache_size) {
  return std::make_unique<FolderStore>(DiskThreads(loop, std::make_shared<Disk>(folder, cache_size)));
}

}  // namespace farframe
