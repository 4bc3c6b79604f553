#include "server/batch/batch_store.h"

#include <algorithm>
#include <set>

#include <fcntl.h>
#include <unistd.h>

#include "protocol/json/field.h"
#include "renderer/scene/text.h"
#include "server/batch/picture_set.h"

namespace farframe {
namespace {

namespace fs = std::filesystem;

constexpr size_t id_length = 32;

// It starts with the time, so that ids sort by age.
std::string new_id() {
  const auto now = std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
  return fmt::format("{:012x}{}", now, random_name()).substr(0, id_length);
}

void mark(const fs::path& path) {
  open_path(path, O_WRONLY | O_CREAT);
  sync_path(path.parent_path());
}

std::optional<Field> read_manifest(const fs::path& batch) {
  const auto text = read_if_present(batch / "manifest.json");
  return text ? std::optional(Field(Json::parse(text->view()))) : std::nullopt;
}

// Reads the lines of a batch's `items` in place.
class ItemList {
 public:
  explicit ItemList(const fs::path& batch) : lines_(read_if_present(batch / "items").value_or(Bytes())) {}

  size_t size() const { return lines_.size() / (asset_length + 1); }
  std::string_view operator[](size_t index) const {
    return lines_.view().substr(index * (asset_length + 1), asset_length);
  }

 private:
  static constexpr size_t asset_length = 64;
  Bytes lines_;
};

OpenedFile open_held(const fs::path& batch, const std::string& id) {
  const auto asset = is_asset_id(id) ? read_asset(id, batch / "assets" / (id + ".json")) : std::nullopt;
  Descriptor file = asset ? open_if_present(batch / "assets" / id) : Descriptor();
  if (!file) throw Error(ErrorCode::not_found, "there was no asset {} when the batch was accepted", quote(id));
  return {std::move(file), asset->name()};
}

}  // namespace

bool is_batch_id(std::string_view text) {
  return text.size() == id_length && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

fs::path BatchStore::place(std::string_view id) const {
  return assets_.folder().root() / "batches" / (is_batch_id(id) ? id : "none");
}

std::string BatchStore::add(const std::vector<std::string>& items, const OptionValues& options) const {
  const Temporary staged(assets_.folder());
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
    // A scene that has lost one of these fails by itself, and says where.
    for (const std::string& used : read_asset(id, held / (id + ".json")).value().uses()) hold(used);
    lines.append(id).push_back('\n');
  }
  if (const auto light = options.find("environment"); light != options.end() && is_asset_id(light->second))
    require(light->second);

  const Json manifest = Json::Object{
      {"total", items.size()}, {"created", utc_now()}, {"options", Json::Object(options.begin(), options.end())}};
  write_synced(staged.path() / "manifest.json", {manifest.dump(2), "\n"});
  write_synced(staged.path() / "items", {lines});
  const int64_t size = size_on_disk(staged.path());
  assets_.folder().stored().check_room(size);
  sync_path(held);
  sync_path(staged.path());
  std::string id = new_id();
  fs::rename(staged.path(), place(id));
  assets_.folder().stored().add(size);
  sync_path(place(id).parent_path());
  return id;
}

void BatchStore::cancel(std::string_view id) const {
  mark(place(id) / "cancelled");
  take_stock(id);
}

void BatchStore::remove(std::string_view id) const {
  const Temporary removed(assets_.folder());
  if (rename(place(id).c_str(), removed.path().c_str()) != 0 && errno != ENOENT) check_call(-1, "rename");
  assets_.folder().stored().add(-size_on_disk(removed.path()));
  sync_path(place(id).parent_path());
}

std::vector<std::string> BatchStore::ids() const {
  std::vector<std::string> names = sorted_names(assets_.folder().root() / "batches");
  std::erase_if(names, std::not_fn(is_batch_id));
  return names;
}

std::optional<Json> BatchStore::status(std::string_view id) const {
  const auto manifest = read_manifest(place(id));
  if (!manifest) return std::nullopt;
  const size_t total = manifest->require("total").whole_number();
  const std::vector<std::string> ended = sorted_names(place(id) / "results");
  size_t failed = 0;
  for (const std::string& asset : sorted_names(place(id) / "failed")) {
    const auto marked = std::ranges::binary_search(ended, asset) ? result({std::string(id), asset}) : std::nullopt;
    failed += marked && marked->files.empty();
  }
  const char* state = fs::exists(place(id) / "cancelled") ? "cancelled" : ended.size() < total ? "running" : "done";
  return Json::Object{{"id", id},
                      {"state", state},
                      {"total", total},
                      {"succeeded", ended.size() - failed},
                      {"failed", failed},
                      {"created", manifest->require("created").json()},
                      {"options", manifest->require("options").json()}};
}

std::vector<std::string> BatchStore::items(std::string_view id) const {
  const ItemList list(place(id));
  std::vector<std::string> assets;
  for (size_t i = 0; i < list.size(); ++i) assets.emplace_back(list[i]);
  return assets;
}

std::vector<std::string> BatchStore::take_stock(std::string_view id) const {
  if (!fs::exists(place(id) / "assets")) return {};
  std::vector<std::string> owed = fs::exists(place(id) / "cancelled") ? std::vector<std::string>() : items(id);
  const std::vector<std::string> ended = sorted_names(place(id) / "results");
  std::erase_if(owed, [&](const std::string& asset) { return std::ranges::binary_search(ended, asset); });
  if (owed.empty()) {
    sync_path(place(id) / "results");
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
  return fs::exists(place(id) / "assets") && !fs::exists(place(id) / "cancelled");
}

std::string BatchStore::queue_name() const {
  constexpr size_t length = 12;
  const fs::path file = assets_.folder().root() / "queue-name";
  if (!fs::exists(file)) {
    const Temporary written(assets_.folder());
    write_synced(written.path(), {random_name(), "\n"});
    link_unless(EEXIST, written.path(), file);
    sync_path(file.parent_path());
  }
  // Whatever someone writes in the file, its hash is a name that NATS takes.
  return sha256(read_if_present(file).value_or(Bytes()).view()).substr(0, length);
}

bool BatchStore::is_owed(const BatchItem& item) const {
  return is_asset_id(item.asset) && is_open(item.batch) && !fs::exists(place(item.batch) / "results" / item.asset);
}

std::optional<Task> BatchStore::task_for(const BatchItem& item) const {
  const fs::path batch = place(item.batch);
  const auto manifest = is_owed(item) ? read_manifest(batch) : std::nullopt;
  if (!manifest) return std::nullopt;
  OptionValues options;
  const Field given = manifest->require("options");
  for (const auto& [name, value] : given.members()) options.emplace(name, value.string());

  OpenedFile input = open_held(batch, item.asset);
  Task task{{{}, file_size(input.file.get()), *input.asset_name, item.asset}};
  PictureSet(options).plan(task.job);
  task.input = std::make_shared<const Descriptor>(std::move(input.file));
  task.open_file = [batch](const message::FileRequest& request) {
    if (request.kind == message::FileRequest::Kind::source) return open_held(batch, request.source);
    throw Error(ErrorCode::not_found, "an asset has no folder");
  };
  task.assets = {item.asset};
  task.yields = true;
  return task;
}

// A result's file is a line of JSON, then the files that it lists.
void BatchStore::publish(const BatchItem& item, const ItemResult& result) const {
  if (!is_owed(item)) return;
  Json::Object sizes;
  for (const NamedFile& file : result.files) sizes.emplace_back(file.name, file.content.size());
  const Temporary written(assets_.folder());
  const Descriptor output = open_path(written.path(), O_WRONLY | O_CREAT | O_EXCL);
  write_all(output.get(), Json(Json::Object{{"report", result.report}, {"sizes", sizes}}).dump() + "\n");
  for (const NamedFile& file : result.files) write_all(output.get(), file.content.view());
  check_call(fsync(output.get()), "fsync");
  if (result.files.empty()) mark(place(item.batch) / "failed" / item.asset);
  if (is_owed(item) && link_unless(EEXIST, written.path(), place(item.batch) / "results" / item.asset))
    assets_.folder().stored().add(size_on_disk(written.path()));
}

std::optional<ItemResult> BatchStore::result(const BatchItem& item) const {
  const auto bytes =
      is_asset_id(item.asset) ? read_if_present(place(item.batch) / "results" / item.asset) : std::nullopt;
  if (!bytes) return std::nullopt;
  size_t at = bytes->view().find('\n') + 1;
  const Field header(Json::parse(bytes->view().substr(0, at))), sizes = header.require("sizes");
  ItemResult found;
  const Field report = header.require("report");
  for (const auto& [key, value] : report.members()) found.report.emplace_back(key, value.json());
  for (const auto& [name, size] : sizes.members()) {
    found.files.push_back({std::string(name), bytes->slice(at, static_cast<size_t>(size.number(0)))});
    at += found.files.back().content.size();
  }
  return found;
}

}  // namespace farframe
