#include "server/store/folder/data_folder.h"

#include <fstream>

#include <spdlog/spdlog.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/problem.h"

namespace farframe {
namespace {

namespace fs = std::filesystem;

constexpr int format_version = 1;
constexpr std::string_view version_name = "format-version";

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

// What is made from here on is closed to other users. The folder's group gets what it has on the folder if that was
// someone's choice, which a mode such as 0755 is not.
void make_private(const fs::path& root) {
  const mode_t inherited = umask(S_IRWXG | S_IRWXO);
  fs::create_directories(root);
  struct stat status {};
  check_call(stat(root.c_str(), &status), "stat");
  const bool is_for_group = (status.st_mode & S_ISGID) != 0 || (status.st_mode & S_IRWXO) == 0;
  if (is_for_group) umask(((inherited | ~status.st_mode) & S_IRWXG) | S_IRWXO);
}

// Only these are ever swept, in case the folder was someone's own before.
constexpr std::string_view temporary_prefix = "farframe-";

}  // namespace

DataFolder::DataFolder(fs::path root, size_t most_stored) : root_(std::move(root)), stored_(root_, most_stored) {
  const fs::path version_file = root_ / version_name;
  try {
    make_private(root_);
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

DataFolder::DataFolder(fs::path root, ReadOnly) : root_(std::move(root)), stored_(root_, SIZE_MAX) {
  if (access((root_ / version_name).c_str(), R_OK) != 0) {
    throw Error(ErrorCode::storage_failed, "can't read \"{}\": {}; name a server's data folder with --data-dir",
                (root_ / version_name).string(), std::strerror(errno));
  }
  check_format(root_ / version_name);
}

void DataFolder::check_present() const {
  // The empty place that an unmounted volume leaves must not pass for a folder with nothing stored.
  for (const fs::path& path : {root_ / version_name, root_ / "assets", root_ / "batches"}) {
    if (access(path.c_str(), R_OK) != 0) throw failure(errno == ENOENT ? "it is missing" : std::strerror(errno));
  }
}

void DataFolder::check_writable() const {
  check_present();
  // Someone may have cleared it away by hand.
  mkdir((root_ / "tmp").c_str(), 0777);
  for (const char* name : {".", "assets", "batches", "tmp"}) {
    if (access((root_ / name).c_str(), W_OK | X_OK) != 0) throw failure(std::strerror(errno));
  }
  if (has_failed_.exchange(false)) spdlog::info("the data folder \"{}\" can be written", root_.string());
}

Error DataFolder::current_failure() const try { throw; } catch (const std::system_error& fault) {
  // A full disk and a lack of descriptors have codes of their own.
  const Error usual = current_error();
  return usual.code() == ErrorCode::render_failed ? failure(fault.code().message()) : usual;
}

Error DataFolder::failure(std::string_view cause) const {
  if (!has_failed_.exchange(true)) spdlog::error("the data folder \"{}\" can't be used: {}", root_.string(), cause);
  return {ErrorCode::storage_failed, "the server's data folder can't be used: {}", cause};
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

}  // namespace farframe
