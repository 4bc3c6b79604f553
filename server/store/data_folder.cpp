#include "server/store/data_folder.h"

#include <algorithm>
#include <ctime>
#include <fstream>

#include <fcntl.h>
#include <sys/random.h>
#include <unistd.h>

#include "renderer/scene/error.h"

namespace farframe {
namespace {

namespace fs = std::filesystem;

constexpr int format_version = 1;

void check_format(const fs::path& file) {
  int found = 0;
  if (!(std::ifstream(file) >> found) || found < 1) {
    throw Error(ErrorCode::unavailable, "\"{}\" should hold the data folder's format, as a number", file.string());
  }
  if (found > format_version) {
    throw Error(ErrorCode::unavailable,
                "the data folder \"{}\" has format {}, and this program reads up to {}; use a newer Farframe, or "
                "another --data-dir",
                file.parent_path().string(), found, format_version);
  }
}

// Only these are ever swept, in case the folder was someone's own before.
constexpr std::string_view temporary_prefix = "farframe-";

}  // namespace

DataFolder::DataFolder(fs::path root, size_t most_stored) : root_(std::move(root)), stored_(root_, most_stored) {
  const fs::path version_file = root_ / "format-version";
  try {
    const bool is_new = !fs::exists(version_file);
    if (!is_new) check_format(version_file);
    for (const char* name : {"assets", "batches", "pictures", "tmp"}) fs::create_directories(root_ / name);
    if (!is_new) return;
    const Temporary written(*this);
    write_synced(written.path(), {fmt::format("{}\n", format_version)});
    fs::rename(written.path(), version_file);
    sync_path(root_);
  } catch (const std::system_error& failure) {
    throw Error(ErrorCode::unavailable, "can't use the data folder \"{}\": {}; choose another with --data-dir",
                root_.string(), failure.code().message());
  }
}

fs::path DataFolder::place(std::string_view kind, std::string_view hash) const {
  return root_ / kind / hash.substr(0, 2) / hash;
}

void DataFolder::sweep() const {
  const auto cutoff = fs::file_time_type::clock::now() - std::chrono::hours(1);
  std::error_code error;
  for (fs::directory_iterator entry(root_ / "tmp", error), end; entry != end; entry.increment(error)) {
    if (entry->path().filename().string().starts_with(temporary_prefix) && entry->last_write_time(error) < cutoff)
      fs::remove_all(entry->path(), error);
  }
}

Temporary::Temporary(const DataFolder& folder)
    : path_(folder.root() / "tmp" / (std::string(temporary_prefix) + random_name())) {}

Temporary::~Temporary() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string random_name() {
  uint64_t random[2];
  check_call(getrandom(random, sizeof random, 0), "getrandom");
  return fmt::format("{:016x}{:016x}", random[0], random[1]);
}

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm fields{};
  char text[32];
  return {text, std::strftime(text, sizeof text, "%FT%TZ", gmtime_r(&now, &fields))};
}

Descriptor open_path(const fs::path& path, int flags) {
  return Descriptor(static_cast<int>(check_call(open(path.c_str(), flags | O_CLOEXEC, 0666), "open")));
}

Descriptor open_if_present(const fs::path& path) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file && errno != ENOENT) check_call(-1, "open");
  return file;
}

std::optional<Bytes> read_if_present(const fs::path& path) {
  const Descriptor file = open_if_present(path);
  return file ? std::optional(map_file(file.get(), file_size(file.get()))) : std::nullopt;
}

std::vector<std::string> sorted_names(const fs::path& folder, std::string_view least) {
  std::vector<std::string> names;
  if (!fs::is_directory(folder)) return names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (std::string name = entry.path().filename(); name >= least) names.push_back(std::move(name));
  }
  std::ranges::sort(names);
  return names;
}

bool link_unless(int expected, const fs::path& file, const fs::path& name) {
  const int result = link(file.c_str(), name.c_str());
  if (result != 0 && errno == expected) return false;
  check_call(result, "link");
  return true;
}

void write_synced(const fs::path& path, std::initializer_list<std::string_view> pieces) {
  const Descriptor file = open_path(path, O_WRONLY | O_CREAT | O_EXCL);
  for (const std::string_view piece : pieces) write_all(file.get(), piece);
  check_call(fsync(file.get()), "fsync");
}

void sync_path(const fs::path& path) {
  check_call(fsync(open_path(path, O_RDONLY).get()), "fsync");
}

}  // namespace farframe
