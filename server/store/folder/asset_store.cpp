#include "server/store/folder/asset_store.h"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include "base/error.h"

namespace farframe {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view content_name = "content", facts_name = "facts.json", subject_start = "asset ";

std::string subject_of(std::string_view id) {
  return fmt::format("{}{}", subject_start, id);
}

}  // namespace

AssetFiles::AssetFiles(const DataFolder& folder, std::string id, const fs::path& content, const fs::path& facts)
    : folder_(folder), id_(std::move(id)), content_(open_if_present(content)), facts_(read_if_present(facts)) {}

Asset AssetFiles::read_facts() const {
  if (!facts_) throw damage("its facts are missing or unreadable");
  Asset asset{read_checked(facts_->view(), "created").value_or(Json())};
  const Json* size = asset.facts.find("size");
  if (asset.id() != id_ || asset.kind().empty() || !size || !size->number()) throw damage("its facts are spoilt");
  return asset;
}

bool AssetFiles::check_at_once(const Asset& asset) const {
  if (*asset.facts.find("size") != Json(file_size(require_content().get())))
    throw damage("its content is not of the size that its facts give");
  const std::optional<bool> matches = folder_.integrity().matches_at_once(content_, id_);
  require_match(matches.value_or(true));
  return matches.has_value();
}

void AssetFiles::check_content() const {
  require_match(folder_.integrity().matches(require_content(), id_));
}

void AssetFiles::check_content_afresh() const {
  require_match(folder_.integrity().matches_afresh(require_content(), id_));
}

OpenedAsset AssetFiles::open(bool needs_facts) && {
  Asset asset = needs_facts ? read_facts() : Asset();
  if (!needs_facts || !check_at_once(asset)) check_content();
  const size_t size = file_size(content_.get());
  return {std::move(asset), std::move(content_), size};
}

const Descriptor& AssetFiles::require_content() const {
  if (!content_) throw damage("its content is missing or unreadable");
  return content_;
}

void AssetFiles::require_match(bool matches) const {
  if (!matches) throw damage("its content does not match its hash");
}

Error AssetFiles::damage(std::string_view fault) const {
  return folder_.integrity().report(subject_of(id_), fault, "upload the file again, or delete the asset");
}

IncomingAsset::IncomingAsset(const DataFolder& folder)
    : folder_(folder), temporary_(folder), file_(open_path(temporary_.path(), O_WRONLY | O_CREAT | O_EXCL)) {}

void IncomingAsset::append(std::string_view bytes) {
  write_all(file_.get(), bytes);
  hash_.add(bytes);
}

bool AssetStore::add(const IncomingAsset& content, const Asset& asset) const {
  check_call(fsync(content.file_.get()), "fsync");
  const Temporary staged(folder_);
  fs::create_directory(staged.path());
  fs::rename(content.temporary_.path(), staged.path() / content_name);
  write_synced(staged.path() / facts_name, {with_checksum(*asset.facts.object())});
  const int64_t size = size_on_disk(staged.path());
  folder_.stored().check_room(size);
  sync_path(staged.path());

  const fs::path target = place(asset.id());
  fs::create_directory(target.parent_path());
  const bool is_new = rename(staged.path().c_str(), target.c_str()) == 0;
  if (!is_new && errno != ENOTEMPTY && errno != EEXIST) check_call(-1, "rename");
  if (is_new) {
    folder_.stored().add(size);
    folder_.integrity().trust(content.file_, asset.id());
  }
  sync_path(target.parent_path());
  sync_path(target.parent_path().parent_path());
  return is_new;
}

AssetStore::Renewal AssetStore::renew(const IncomingAsset& content, const std::string& id) const {
  const std::optional<AssetFiles> stored = files(id);
  if (!stored) return {};
  Renewal renewal{.is_stored = true};
  if (damage_from([&] { stored->check_content_afresh(); })) {
    check_call(fsync(content.file_.get()), "fsync");
    const Temporary linked(folder_);
    fs::create_hard_link(content.temporary_.path(), linked.path());
    replace_file(id, content_name, linked);
    renewal.has_mended = true;
  }
  damage_from([&] { renewal.asset = find(id); });
  return renewal;
}

void AssetStore::replace_facts(const Asset& asset) const {
  const Temporary written(folder_);
  write_synced(written.path(), {with_checksum(*asset.facts.object())});
  replace_file(asset.id(), facts_name, written);
}

// The asset's folder stays in place, so that nobody takes it for deleted.
void AssetStore::replace_file(const std::string& id, std::string_view name, const Temporary& fresh) const {
  const fs::path target = place(id) / name;
  const int64_t growth = size_on_disk(fresh.path()) - size_on_disk(target);
  fs::rename(fresh.path(), target);
  folder_.stored().add(growth);
  sync_path(place(id));
  folder_.integrity().forget(subject_of(id));
  spdlog::info("an upload mended the {} of asset {}", name, id);
}

bool AssetStore::knows_of_damage() const {
  return folder_.integrity().has_reported(subject_start);
}

bool AssetStore::remove(std::string_view id) const {
  if (!contains(id)) return false;
  folder_.check_writable();
  const Temporary removed(folder_);
  const int result = rename(place(id).c_str(), removed.path().c_str());
  if (result != 0 && errno == ENOENT) return false;
  check_call(result, "rename");
  folder_.stored().add(-size_on_disk(removed.path()));
  folder_.integrity().forget(subject_of(id));
  sync_path(place(id).parent_path());
  return true;
}

bool AssetStore::contains(std::string_view id) const {
  if (is_asset_id(id) && fs::exists(place(id))) return true;
  folder_.check_present();
  return false;
}

std::optional<AssetFiles> AssetStore::files(std::string_view id) const {
  if (!is_asset_id(id)) return std::nullopt;
  const auto open_both = [&] {
    return AssetFiles(folder_, std::string(id), place(id) / content_name, place(id) / facts_name);
  };
  if (AssetFiles found = open_both(); found.has_both()) return found;
  // It may have been added or deleted between the two, which is no damage.
  return contains(id) ? std::optional(open_both()) : std::nullopt;
}

std::optional<Asset> AssetStore::find(std::string_view id) const {
  const std::optional<AssetFiles> found = files(id);
  if (!found) return std::nullopt;
  Asset asset = found->read_facts();
  found->check_at_once(asset);
  return asset;
}

bool AssetStore::link(std::string_view id, const fs::path& content, const fs::path& facts) const {
  if (!is_asset_id(id)) return false;
  const bool has_content = link_unless(ENOENT, place(id) / content_name, content);
  return (link_unless(ENOENT, place(id) / facts_name, facts) && has_content) || contains(id);
}

std::vector<std::string> AssetStore::ids(std::string_view after, size_t count) const {
  folder_.check_present();
  const fs::path root = folder_.root() / "assets";
  std::vector<std::string> found;
  for (const std::string& group : sorted_names(root, after.substr(0, 2))) {
    for (std::string& id : sorted_names(root / group, after)) {
      if (id != after && is_asset_id(id)) found.push_back(std::move(id));
      if (found.size() == count) return found;
    }
  }
  return found;
}

std::vector<Asset> AssetStore::list(std::string_view after, size_t count) const {
  std::vector<Asset> assets;
  // One that is deleted meanwhile must not shorten the page, which would pass for the last.
  for (std::string last(after); assets.size() < count;) {
    const std::vector<std::string> next = ids(last, count - assets.size());
    if (next.empty()) break;
    last = next.back();
    for (const std::string& id : next) {
      std::optional<Asset> asset;
      if (const auto damage = damage_from([&] { asset = find(id); }))
        asset = Asset{Json::Object{{"id", id}, {"damaged", damage->what()}}};
      if (asset) assets.push_back(std::move(*asset));
    }
  }
  return assets;
}

}  // namespace farframe
