#include "server/store/folder/integrity.h"

#include <ctime>

#include <spdlog/spdlog.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/store/sha256.h"

namespace farframe {
namespace {

constexpr size_t most_remembered = 100'000;
constexpr std::string_view checksum_start = R"(,"checksum":")";

int64_t nanoseconds(const timespec& time) {
  constexpr uint64_t in_a_second = 1'000'000'000;
  return static_cast<int64_t>(time.tv_sec * in_a_second + time.tv_nsec);
}

// The clock that files' times come from.
int64_t file_clock() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return nanoseconds(now);
}

// It reads instead of mapping, since a bad sector or a file that shrinks would then end the process.
bool has_hash(const Descriptor& file, std::string_view expected) {
  constexpr size_t block_size = 64 << 10;
  Buffer<char> block(block_size);
  Sha256 hash;
  for (off_t at = 0;;) {
    const ssize_t count = TEMP_FAILURE_RETRY(pread(file.get(), block.data(), block.size(), at));
    if (count < 0) return false;
    if (count == 0) return hash.finish() == expected;
    hash.add({block.data(), static_cast<size_t>(count)});
    at += count;
  }
}

std::string checksum_ending(std::string_view text) {
  return fmt::format("{}{}\"}}\n", checksum_start, sha256(text));
}

}  // namespace

Integrity::Stamp Integrity::stamp_of(const Descriptor& file) {
  struct stat status {};
  check_call(fstat(file.get(), &status), "fstat");
  return {nanoseconds(status.st_mtim), nanoseconds(status.st_ctim), status.st_size, status.st_ino};
}

std::optional<bool> Integrity::matches_at_once(const Descriptor& file, const std::string& hash) {
  constexpr size_t largest_small = 128 << 10;
  const Stamp stamp = stamp_of(file);
  {
    const std::lock_guard lock(mutex_);
    const auto known = verdicts_.find(hash);
    if (known != verdicts_.end() && known->second.stamp == stamp) return known->second.matches;
  }
  return file_size(file.get()) <= largest_small ? std::optional(matches_afresh(file, hash)) : std::nullopt;
}

bool Integrity::matches(const Descriptor& file, const std::string& hash) {
  const std::optional<bool> known = matches_at_once(file, hash);
  return known ? *known : matches_afresh(file, hash);
}

bool Integrity::matches_afresh(const Descriptor& file, const std::string& hash) {
  const int64_t start = file_clock();
  const Verdict verdict{stamp_of(file), has_hash(file, hash)};
  // A second write within one tick of the clock would leave the stamp as it is.
  if (verdict.stamp.modified != start) remember(hash, verdict);
  return verdict.matches;
}

void Integrity::trust(const Descriptor& file, const std::string& hash) {
  if (const Stamp stamp = stamp_of(file); stamp.modified != file_clock()) remember(hash, {stamp, true});
}

void Integrity::remember(const std::string& hash, const Verdict& verdict) {
  const std::lock_guard lock(mutex_);
  if (verdicts_.size() == most_remembered) verdicts_.clear();
  verdicts_[hash] = verdict;
}

Error Integrity::report(const std::string& subject, std::string_view fault, std::string_view cure) {
  Error error(ErrorCode::damaged, "{} is damaged: {}; {}", subject, fault, cure);
  const std::lock_guard lock(mutex_);
  if (reported_.size() == most_remembered) reported_.clear();
  if (reported_.insert(subject).second) spdlog::error("{}", error.what());
  return error;
}

void Integrity::forget(const std::string& subject) {
  const std::lock_guard lock(mutex_);
  reported_.erase(subject);
}

bool Integrity::has_reported(std::string_view subject_start) {
  const std::lock_guard lock(mutex_);
  const auto first = reported_.lower_bound(subject_start);
  return first != reported_.end() && first->starts_with(subject_start);
}

std::string with_checksum(const Json::Object& record) {
  std::string text = Json(record).dump();
  text.pop_back();
  return text + checksum_ending(text);
}

std::optional<Json> read_checked(std::string_view text, std::string_view last_key) try {
  const Json record = Json::parse(text);
  if (!record.object() || record.object()->empty()) return std::nullopt;
  const Json::Object& members = *record.object();
  if (members.back().first == last_key) return record;
  const size_t end = text.rfind(checksum_start);
  if (end == std::string_view::npos || text.substr(end) != checksum_ending(text.substr(0, end))) return std::nullopt;
  return Json::Object(members.begin(), members.end() - 1);
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace farframe
