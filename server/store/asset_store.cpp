#include "server/store/asset_store.h"

#include <fcntl.h>
#include <unistd.h>

#include "renderer/scene/error.h"

namespace farframe {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view content_name = "content", facts_name = "facts.json";

}  // namespace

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

std::optional<Asset> read_asset(std::string_view id, const fs::path& facts) {
  const std::optional<Bytes> text = read_if_present(facts);
  if (!text) return std::nullopt;
  try {
    return Asset{Json::parse(text->view())};
  } catch (const Error&) {
    // One damaged record must not break the list, and the content may well be whole.
    return Asset{Json::Object{{"id", id}}};
  }
}

IncomingAsset::IncomingAsset(const DataFolder& folder)
    : temporary_(folder), file_(open_path(temporary_.path(), O_WRONLY | O_CREAT | O_EXCL)) {}

void IncomingAsset::append(std::string_view bytes) {
  write_all(file_.get(), bytes);
  hash_.add(bytes);
}

Descriptor IncomingAsset::open() const {
  return open_path(temporary_.path(), O_RDONLY);
}

bool AssetStore::add(const IncomingAsset& content, const Asset& asset) const {
  check_call(fsync(content.file_.get()), "fsync");
  const Temporary staged(folder_);
  fs::create_directory(staged.path());
  fs::rename(content.temporary_.path(), staged.path() / content_name);
  write_synced(staged.path() / facts_name, {asset.facts.dump(2), "\n"});
  const int64_t size = size_on_disk(staged.path());
  folder_.stored().check_room(size);
  sync_path(staged.path());

  const fs::path target = place(asset.id());
  fs::create_directories(target.parent_path());
  const bool is_new = rename(staged.path().c_str(), target.c_str()) == 0;
  if (!is_new && errno != ENOTEMPTY && errno != EEXIST) check_call(-1, "rename");
  if (is_new) folder_.stored().add(size);
  sync_path(target.parent_path());
  sync_path(target.parent_path().parent_path());
  return is_new;
}

bool AssetStore::remove(std::string_view id) const {
  if (!is_asset_id(id)) return false;
  const Temporary removed(folder_);
  const int result = rename(place(id).c_str(), removed.path().c_str());
  if (result != 0 && errno == ENOENT) return false;
  check_call(result, "rename");
  folder_.stored().add(-size_on_disk(removed.path()));
  sync_path(place(id).parent_path());
  return true;
}

bool AssetStore::contains(std::string_view id) const {
  return is_asset_id(id) && fs::exists(place(id));
}

std::optional<Asset> AssetStore::find(std::string_view id) const {
  return is_asset_id(id) ? read_asset(id, place(id) / facts_name) : std::nullopt;
}

bool AssetStore::link(std::string_view id, const fs::path& content, const fs::path& facts) const {
  return is_asset_id(id) && link_unless(ENOENT, place(id) / content_name, content) &&
         link_unless(ENOENT, place(id) / facts_name, facts);
}

Descriptor AssetStore::open(std::string_view id) const {
  return is_asset_id(id) ? open_if_present(place(id) / content_name) : Descriptor();
}

std::vector<Asset> AssetStore::list(std::string_view after, size_t count) const {
  const fs::path root = folder_.root() / "assets";
  std::vector<Asset> assets;
  for (const std::string& group : sorted_names(root, after.substr(0, 2))) {
    for (const std::string& id : sorted_names(root / group, after)) {
      if (auto asset = id != after ? find(id) : std::nullopt) assets.push_back(std::move(*asset));
      if (assets.size() == count) return assets;
    }
  }
  return assets;
}

}  // namespace farframe
