#pragma once

#include <mutex>
#include <optional>
#include <set>
#include <unordered_map>

#include "base/descriptor.h"
#include "base/error.h"
#include "protocol/json/json.h"

namespace farframe {

// Checks stored files against their hashes, and reports damage. A file is hashed once, and again whenever its inode,
// size or times change, so that a request for a large asset seldom pays for it.
class Integrity {
 public:
  // Whether the file has that SHA-256. Empty unless that is known, or the file is small enough to hash at once.
  std::optional<bool> matches_at_once(const Descriptor& file, const std::string& hash);
  // The same, however long it takes.
  bool matches(const Descriptor& file, const std::string& hash);
  // Reads the file whatever is known, which also finds what a disk has spoilt by itself.
  bool matches_afresh(const Descriptor& file, const std::string& hash);
  // For a file that was hashed as it was written.
  void trust(const Descriptor& file, const std::string& hash);

  // A `damaged` error, logged the first time. `subject` is as in "asset ID".
  Error report(const std::string& subject, std::string_view fault, std::string_view cure);
  void forget(const std::string& subject);
  bool has_reported(std::string_view subject_start);

 private:
  struct Stamp {
    int64_t modified, changed, size;
    uint64_t inode;

    bool operator==(const Stamp&) const = default;
  };
  struct Verdict {
    Stamp stamp;
    bool matches;
  };

  static Stamp stamp_of(const Descriptor& file);
  void remember(const std::string& hash, const Verdict& verdict);

  std::mutex mutex_;
  std::unordered_map<std::string, Verdict> verdicts_;  // By hash.
  std::set<std::string, std::less<>> reported_;
};

// Calls `check`, and returns the `damaged` error that it throws, if any.
template <class Check>
std::optional<Error> damage_from(const Check& check) try {
  check();
  return std::nullopt;
} catch (const Error& error) {
  if (error.code() != ErrorCode::damaged) throw;
  return error;
}

// One line of JSON, whose last member is the SHA-256 of the text before it.
std::string with_checksum(const Json::Object& record);
// The record, or nothing if it is damaged. Format 1 also allows a record with no checksum, which is known by the key
// that it ends with.
std::optional<Json> read_checked(std::string_view text, std::string_view last_key);

}  // namespace farframe
