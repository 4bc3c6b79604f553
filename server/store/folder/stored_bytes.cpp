#include "server/store/folder/stored_bytes.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "server/store/folder/data_folder.h"

namespace farframe {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view tally_name = "stored-bytes";

// A recount only sets `correction`, so that it loses no change that is made meanwhile. The file keeps one size and is
// written in place, which works on a full disk.
struct Tally {
  int64_t changes = 0, correction = 0;
  int64_t next_recount = 0;  // Milliseconds since 1970.
};

int64_t now() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

Tally read_tally(const Descriptor& file) {
  Tally tally;
  return pread(file.get(), &tally, sizeof tally, 0) == sizeof tally ? tally : Tally{};
}

template <class Change>
bool change_tally(const fs::path& root, Change change) {
  const Descriptor file(open((root / tally_name).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  // A replica that freezes with the lock must not stop the others. A change lost to a race lasts until the next
  // recount.
  for (int tries = 0; tries < 200 && flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; ++tries)
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  Tally tally = read_tally(file);
  change(tally);
  return pwrite(file.get(), &tally, sizeof tally, 0) == sizeof tally;
}

template <class Size>
int64_t sum_over(const fs::path& folder, Size size_of) {
  int64_t sum = 0;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error))
    sum += size_of(entry->path());
  return sum;
}

}  // namespace

size_t size_on_disk(size_t size) {
  constexpr size_t block = 4096;
  return (size + block - 1) / block * block;
}

int64_t size_on_disk(const fs::path& path) {
  struct stat status {};
  if (path.filename() == "assets" || lstat(path.c_str(), &status) != 0) return 0;
  if (!S_ISDIR(status.st_mode)) return static_cast<int64_t>(size_on_disk(status.st_size));
  return static_cast<int64_t>(size_on_disk(1)) + sum_over(path, [](const fs::path& in) { return size_on_disk(in); });
}

size_t StoredBytes::limit() const {
  std::error_code ignored;
  return limit_ != SIZE_MAX ? limit_ : fs::space(root_, ignored).capacity / 2;
}

size_t StoredBytes::used() const {
  const Tally tally = read_tally(Descriptor(open((root_ / tally_name).c_str(), O_RDONLY | O_CLOEXEC)));
  return std::max<int64_t>(tally.changes + tally.correction, 0);
}

void StoredBytes::check_room(size_t bytes) const {
  const size_t most = limit(), taken = used();
  if (bytes <= most - std::min(taken, most)) return;
  throw Error(ErrorCode::storage_full,
              "{} bytes are stored, and {} more would pass the limit of {}, which the server's --max-stored sets; "
              "delete some assets or batches",
              taken, bytes, most);
}

void StoredBytes::add(int64_t change) const {
  change_tally(root_, [&](Tally& tally) { tally.changes += change; });
}

void StoredBytes::recount(const std::stop_token& stop) const {
  // Recounts take a hundredth of one thread's time, however many servers there are.
  constexpr int64_t pause_factor = 100, claim = 600'000, longest_pause = 24 * 3'600'000;
  const int64_t started = now();
  std::optional<int64_t> changes_before;
  change_tally(root_, [&](Tally& tally) {
    if (started < tally.next_recount && tally.next_recount <= started + longest_pause) return;
    changes_before = tally.changes;
    tally.next_recount = started + claim;
  });
  if (!changes_before) return;
  const auto size_of = [&](const fs::path& path) { return stop.stop_requested() ? 0 : size_on_disk(path); };
  const int64_t found = sum_over(root_ / "assets", [&](const fs::path& group) { return sum_over(group, size_of); }) +
                        sum_over(root_ / "batches", size_of);
  change_tally(root_, [&](Tally& tally) {
    tally.next_recount = 0;
    if (stop.stop_requested()) return;
    tally.correction = found - *changes_before;
    tally.next_recount = started + std::min(pause_factor * (now() - started), longest_pause);
  });
}

}  // namespace farframe
