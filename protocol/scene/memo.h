#pragma once

#include <unordered_map>

#include "protocol/json/json.h"

namespace farframe {

// Remembers what JSON values were read as, so that reading a patched scene only does the work that the patch made.
template <class Result>
class Memo {
 public:
  template <class Read>
  const Result& get(const Json& value, const Read& read) {
    auto entry = entries_.find(value.identity());
    if (entry == entries_.end()) entry = entries_.emplace(value.identity(), Entry{value, read()}).first;
    entry->second.last_used = round_;
    return entry->second.result;
  }

  // Forgets what this reading and the one before did not use. Two are kept because each view of a scene is a patch on
  // the same original.
  void end_round() {
    std::erase_if(entries_, [&](const auto& entry) { return entry.second.last_used + 1 < round_; });
    ++round_;
  }

 private:
  struct Entry {
    Json value;  // Keeps its address from being used again.
    Result result;
    size_t last_used = 0;
  };

  std::unordered_map<const void*, Entry> entries_;
  size_t round_ = 0;
};

}  // namespace farframe
