#include "server/store/files.h"

#include <algorithm>

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/random.h>
#include <unistd.h>

namespace farframe {

namespace fs = std::filesystem;

std::string random_name() {
  uint64_t random[2];
  check_call(getrandom(random, sizeof random, 0), "getrandom");
  return fmt::format("{:016x}{:016x}", random[0], random[1]);
}

std::string utc_text(std::time_t time) {
  return fmt::format("{:%FT%T}Z", fmt::gmtime(time));
}

std::string utc_now() {
  return utc_text(std::time(nullptr));
}

Descriptor open_path(const fs::path& path, int flags) {
  return Descriptor(static_cast<int>(check_call(open(path.c_str(), flags | O_CLOEXEC, 0666), "open")));
}

Descriptor open_if_present(const fs::path& path) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file && errno != ENOENT && errno != ENOTDIR && errno != EACCES) check_call(-1, "open");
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
