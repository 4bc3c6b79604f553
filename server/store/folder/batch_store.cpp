#include "server/store/folder/batch_store.h"

#include <algorithm>
#include <set>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "protocol/json/field.h"
#include "protocol/problem.h"
#include "server/store/folder/result_file.h"

namespace farframe {
namespace {

namespace fs = std::filesystem;

// It starts with the time, so that ids sort by age.
std::string new_id() {
  const auto now = std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
  return fmt::format("{:012x}{}", now, random_name()).substr(0, batch_id_length);
}

std::time_t time_of(std::string_view id) {
  return std::stoll(std::string(id.substr(0, 12)), nullptr, 16) / 1000;
}

void mark(const fs::path& path) {
  open_path(path, O_WRONLY | O_CREAT);
  sync_path(path.parent_path());
}

// Reads the lines of a batch's `items` in place.
class ItemList {
 public:
  explicit ItemList(const fs::path& batch) : lines_(read_if_present(batch / "items").value_or(Bytes())) {}

  size_t size() const { return lines_.size() / (asset_length + 1); }
  std::string_view operator[](size_t index) const {
    return lines_.view().substr(index * (asset_length + 1), asset_length);
  }
  bool has_lines(size_t count) const {
    if (lines_.size() != count * (asset_length + 1)) return false;
    for (size_t i = 0; i < count; ++i) {
      if (!is_asset_id((*this)[i])) return false;
    }
    return true;
  }

 private:
  static constexpr size_t asset_length = 64;
  Bytes lines_;
};

bool is_manifest(const Json& record) {
  const Json *total = record.find("total"), *created = record.find("created"), *options = record.find("options");
  return total && total->number() && *total->number() >= 1 && *total->number() < INT32_MAX && created &&
         created->string() && options && options->object();
}

size_t total_of(const Json& manifest) {
  return static_cast<size_t>(*manifest.find("total")->number());
}

bool has_whole_items(const DataFolder& folder, const fs::path& batch, const Json& manifest) {
  const Json* hash = manifest.find("items_sha256");
  if (!hash || !hash->string()) return ItemList(batch).has_lines(total_of(manifest));
  const Descriptor file = open_if_present(batch / "items");
  return file && folder.integrity().matches(file, *hash->string());
}

AssetFiles held_files(const DataFolder& folder, const fs::path& batch, const std::string& id) {
  return {folder, id, batch / "assets" / id, batch / "assets" / (id + ".json")};
}

// What stands in a list for a batch that has no status.
Json damaged_status(std::string_view id, const Error& damage) {
  return Json::Object{{"id", id},
                      {"state", "damaged"},
                      {"total", 0},
                      {"succeeded", 0},
                      {"failed", 0},
                      {"created", utc_text(time_of(id))},
                      {"options", Json::Object()},
                      {"damaged", damage.what()}};
}

}  // namespace

fs::path BatchStore::place(std::string_view id) const {
  return folder_.root() / "batches" / (is_batch_id(id) ? id : "none");
}

std::string BatchStore::add(const std::vector<std::string>& items, const OptionValues& options) const {
  folder_.check_writable();
  const Temporary staged(folder_);
  const fs::path held = staged.path() / "assets";
  for (const char* name : {"assets", "results", "failed"}) fs::create_directories(staged.path() / name);
  std::set<std::string> linked;
  const auto hold = [&](const std::string& id) {
    if (!linked.contains(id) && assets_.link(id, held / id, held / (id + ".json"))) linked.insert(id);
    return linked.contains(id);
  };
  const auto require = [&](const std::string& id) {
    if (!hold(id)) throw Error(ErrorCode::not_found, "there is no asset {}; POST /v1/assets stores one", quote(id));
  };
  std::string lines;
  for (const std::string& id : items) {
    require(id);
    // An item that is damaged, or a scene that has lost one of these, fails by itself and says why.
    damage_from([&] {
      for (const std::string& used : held_files(folder_, staged.path(), id).read_facts().uses()) hold(used);
    });
    lines.append(id).push_back('\n');
  }
  if (const auto light = options.find("environment"); light != options.end() && is_asset_id(light->second))
    require(light->second);

  const Json::Object record{{"total", items.size()},
                            {"items_sha256", sha256(lines)},
                            {"created", utc_now()},
                            {"options", Json::Object(options.begin(), options.end())}};
  write_synced(staged.path() / "manifest.json", {with_checksum(record)});
  write_synced(staged.path() / "items", {lines});
  const int64_t size = size_on_disk(staged.path());
  folder_.stored().check_room(size);
  sync_path(held);
  sync_path(staged.path());
  std::string id = new_id();
  fs::rename(staged.path(), place(id));
  folder_.stored().add(size);
  sync_path(place(id).parent_path());
  return id;
}

std::optional<Json> BatchStore::cancel_or_remove(std::string_view id) const {
  bool is_running = false;
  damage_from([&] { is_running = *status(id).find("state") == Json("running"); });
  if (is_running) {
    mark(place(id) / "cancelled");
    take_stock(id);
    return status(id);
  }
  folder_.check_writable();
  const Temporary removed(folder_);
  if (rename(place(id).c_str(), removed.path().c_str()) != 0 && errno != ENOENT) check_call(-1, "rename");
  folder_.stored().add(-size_on_disk(removed.path()));
  sync_path(place(id).parent_path());
  return std::nullopt;
}

void BatchStore::relink(const std::string& asset) const {
  for (const std::string& id : ids()) {
    if (!held_files(folder_, place(id), asset).has_any()) continue;
    const Temporary content(folder_), facts(folder_);
    assets_.link(asset, content.path(), facts.path());
    std::error_code ignored;  // The batch may just have finished.
    fs::rename(content.path(), place(id) / "assets" / asset, ignored);
    fs::rename(facts.path(), place(id) / "assets" / (asset + ".json"), ignored);
  }
}

std::vector<std::string> BatchStore::ids() const {
  folder_.check_present();
  std::vector<std::string> names = sorted_names(folder_.root() / "batches");
  std::erase_if(names, std::not_fn(is_batch_id));
  return names;
}

Store::BatchPage BatchStore::list(std::string_view after, size_t count) const {
  const std::vector<std::string> all = ids();
  Json::Array page;
  auto id = std::upper_bound(all.begin(), all.end(), after);
  for (; id != all.end() && page.size() < count; ++id) {
    std::optional<Json> found;
    if (const auto damage = damage_from([&] { found = find_status(*id); })) found = damaged_status(*id, *damage);
    if (found) page.push_back(std::move(*found));
  }
  return {std::move(page), id == all.end() ? Json() : Json(id[-1])};
}

Json BatchStore::status(std::string_view id) const {
  std::optional<Json> found = find_status(id);
  if (!found) throw Error(ErrorCode::not_found, "there is no batch {}; GET /v1/batches lists them", quote(id));
  return std::move(*found);
}

std::optional<Json> BatchStore::manifest(std::string_view id) const {
  const fs::path batch = place(id);
  const auto text = read_if_present(batch / "manifest.json");
  const Json record = text ? read_checked(text->view(), "options").value_or(Json()) : Json();
  if (is_manifest(record) && has_whole_items(folder_, batch, record)) return record;
  // Looking last keeps a batch that is deleted meanwhile from passing for damaged.
  if (!fs::exists(batch)) {
    folder_.check_present();
    return std::nullopt;
  }
  throw folder_.integrity().report(
      fmt::format("batch {}", id),
      is_manifest(record) ? "its list of items is spoilt or missing" : "its manifest is spoilt or missing",
      "delete the batch, and post it again");
}

std::optional<Json> BatchStore::find_status(std::string_view id) const {
  const std::optional<Json> record = manifest(id);
  if (!record) return std::nullopt;
  const size_t total = total_of(*record);
  const bool is_finished = has_finished(id);
  std::vector<std::string> ended = sorted_names(place(id) / "results");
  std::erase_if(ended, std::not_fn(is_asset_id));
  size_t failed = 0;
  for (const std::string& asset : sorted_names(place(id) / "failed")) {
    const auto marked = std::ranges::binary_search(ended, asset) ? result({std::string(id), asset}) : std::nullopt;
    failed += marked && marked->files.empty();
  }
  const size_t unended = total - std::min(total, ended.size()), lost = is_finished ? unended : 0;
  const char* state = fs::exists(place(id) / "cancelled") ? "cancelled" : unended > lost ? "running" : "done";
  return Json::Object{{"id", id},
                      {"state", state},
                      {"total", total},
                      {"succeeded", ended.size() - failed},
                      {"failed", failed + lost},
                      {"created", *record->find("created")},
                      {"options", *record->find("options")}};
}

std::vector<std::string> BatchStore::items(std::string_view id) const {
  if (!manifest(id)) return {};
  const ItemList list(place(id));
  std::vector<std::string> assets;
  for (size_t i = 0; i < list.size(); ++i) assets.emplace_back(list[i]);
  return assets;
}

std::vector<std::string> BatchStore::take_stock(std::string_view id) const {
  if (!fs::exists(place(id) / "assets")) {
    folder_.check_present();
    return {};
  }
  std::vector<std::string> owed = fs::exists(place(id) / "cancelled") ? std::vector<std::string>() : items(id);
  const std::vector<std::string> ended = sorted_names(place(id) / "results");
  std::erase_if(owed, [&](const std::string& asset) { return std::ranges::binary_search(ended, asset); });
  if (owed.empty()) {
    if (!ended.empty()) sync_path(place(id) / "results");
    std::error_code ignored;  // Another server may be doing the same.
    fs::remove_all(place(id) / "assets", ignored);
  }
  return owed;
}

void BatchStore::tidy(std::string_view id) const {
  const ItemList list(place(id));
  if (list.size() > 0 && fs::exists(place(id) / "results" / list[list.size() - 1])) take_stock(id);
}

std::vector<std::string> BatchStore::owed_from(const BatchItem& first, size_t count) const {
  if (!is_open(first.batch)) return {};
  const fs::path batch = place(first.batch);
  const ItemList list(batch);
  size_t at = 0;
  while (at < list.size() && list[at] != first.asset) ++at;
  std::vector<std::string> owed;
  for (; at < list.size() && owed.size() < count; ++at) {
    if (!fs::exists(batch / "results" / list[at])) owed.emplace_back(list[at]);
  }
  return owed;
}

bool BatchStore::is_open(std::string_view id) const {
  if (fs::exists(place(id) / "assets")) return !fs::exists(place(id) / "cancelled");
  folder_.check_present();
  return false;
}

// A batch lets go of its assets only when every item has a result, or when it is cancelled.
bool BatchStore::has_finished(std::string_view id) const {
  return !fs::exists(place(id) / "assets") && !fs::exists(place(id) / "cancelled") && fs::exists(place(id));
}

std::string BatchStore::queue_name() const {
  constexpr size_t length = 12;
  const fs::path file = folder_.root() / "queue-name";
  if (!fs::exists(file)) {
    const Temporary written(folder_);
    write_synced(written.path(), {random_name(), "\n"});
    link_unless(EEXIST, written.path(), file);
    sync_path(file.parent_path());
  }
  // Whatever someone writes in the file, its hash is a name that NATS takes.
  const Descriptor name = open_path(file, O_RDONLY);
  return sha256(map_file(name.get(), file_size(name.get())).view()).substr(0, length);
}

bool BatchStore::is_owed(const BatchItem& item) const {
  return is_asset_id(item.asset) && is_open(item.batch) && !fs::exists(place(item.batch) / "results" / item.asset);
}

std::optional<OwedItem> BatchStore::open_item(const BatchItem& item) const {
  const auto record = is_owed(item) ? manifest(item.batch) : std::nullopt;
  if (!record) return std::nullopt;
  // Nothing is drawn that could not be kept.
  folder_.check_writable();
  OptionValues options;
  const Field given(*record->find("options"));
  for (const auto& [name, value] : given.members()) options.emplace(name, value.string());
  return OwedItem{std::move(options), open_held(item)};
}

OpenedAsset BatchStore::open_held(const BatchItem& held) const {
  if (is_asset_id(held.asset)) {
    if (AssetFiles files = held_files(folder_, place(held.batch), held.asset); files.has_any())
      return std::move(files).open();
  }
  folder_.check_present();
  throw Error(ErrorCode::not_found, "there was no asset {} when the batch was accepted", quote(held.asset));
}

void BatchStore::publish(const BatchItem& item, const ItemResult& result) const {
  if (!is_owed(item)) return;
  const Temporary written(folder_);
  write_result(written.path(), result);
  // A copy of the data folder may have lost the empty ones.
  for (const char* name : {"results", "failed"}) mkdir((place(item.batch) / name).c_str(), 0777);
  if (result.files.empty()) mark(place(item.batch) / "failed" / item.asset);
  if (is_owed(item) && link_unless(EEXIST, written.path(), place(item.batch) / "results" / item.asset))
    folder_.stored().add(size_on_disk(written.path()));
}

std::optional<ItemResult> BatchStore::read_result(const BatchItem& item) const {
  if (!is_asset_id(item.asset)) return std::nullopt;
  const fs::path path = place(item.batch) / "results" / item.asset;
  std::optional<Bytes> bytes = read_if_present(path);
  if (!bytes && !has_finished(item.batch)) return std::nullopt;
  // It may have been the last one, published just now.
  if (!bytes) bytes = read_if_present(path);
  if (auto found = bytes ? parse_result(*bytes, item.asset) : std::nullopt) return found;
  throw folder_.integrity().report(fmt::format("the result of {} in batch {}", item.asset, item.batch),
                                   bytes ? "its file is spoilt" : "its file is missing",
                                   "draw that asset in another batch");
}

std::optional<ItemResult> BatchStore::result(const BatchItem& item) const {
  std::optional<ItemResult> found;
  const auto damage = damage_from([&] { found = read_result(item); });
  if (!damage) return found;
  // The mark makes the batch's status count it, if the folder can be written.
  const Descriptor marked(
      open((place(item.batch) / "failed" / item.asset).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  return ItemResult{{{"asset", item.asset}, {"name", ""}, {"status", "failed"}, {"error", to_json(*damage)}}};
}

std::vector<Error> BatchStore::find_damage(const std::string& id) const {
  std::vector<Error> found;
  const auto note = [&](const auto& check) {
    if (auto damage = damage_from(check)) found.push_back(std::move(*damage));
  };
  std::vector<std::string> assets;
  note([&] { assets = items(id); });
  for (const std::string& asset : assets) note([&] { read_result({id, asset}); });
  for (const std::string& asset : sorted_names(place(id) / "assets")) {
    const AssetFiles held = held_files(folder_, place(id), asset);
    if (!is_asset_id(asset) || !is_open(id)) continue;
    const auto damage = damage_from([&] {
      held.read_facts();
      held.check_content();
    });
    if (damage) found.push_back({ErrorCode::damaged, "in batch {}, {}", id, damage->what()});
  }
  return found;
}

}  // namespace farframe
