#include "base/text.h"
#include "cli/commands.h"
#include "server/store/folder/batch_store.h"
#include "server/store/folder/picture_cache.h"

namespace farframe {

int VerifyCommand::run() const {
  const DataFolder folder(data_dir, DataFolder::ReadOnly{});
  const AssetStore assets(folder);
  const BatchStore batches(folder);
  size_t faults = 0;
  const auto tell = [&](std::string_view fault) {
    ++faults;
    fmt::print("{}\n", printable(fault));
  };
  // One file that can't be read must not hide the state of the rest.
  const auto attempt = [&](const std::string& subject, const auto& check) {
    try {
      if (const auto damage = damage_from(check)) tell(damage->what());
    } catch (const std::exception& failure) {
      tell(fmt::format("{} can't be read: {}", subject, failure.what()));
    }
  };

  std::vector<std::string> asset_ids, batch_ids;
  try {
    asset_ids = assets.ids("", SIZE_MAX);
    batch_ids = batches.ids();
  } catch (const std::system_error&) {
    throw folder.current_failure();
  }
  for (const std::string& id : asset_ids) {
    attempt("asset " + id, [&] {
      const std::optional<AssetFiles> files = assets.files(id);
      if (!files) return;
      files->check_content();
      files->check_at_once(files->read_facts());
    });
  }
  for (const std::string& id : batch_ids) {
    attempt("batch " + id, [&] {
      for (const Error& damage : batches.find_damage(id)) tell(damage.what());
    });
  }
  attempt("the cache", [&] {
    for (const std::filesystem::path& path : PictureCache(folder, 0).find_damaged())
      tell(fmt::format("the cached picture {} is damaged; delete it, or let it be drawn again", path.string()));
  });
  fmt::print("assets: {}, batches: {}, faults: {}\n", asset_ids.size(), batch_ids.size(), faults);
  return faults == 0 ? exit_done : exit_failed;
}

}  // namespace farframe
