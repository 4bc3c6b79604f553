#include "base/error.h"

#include <algorithm>

namespace farframe {

void Warnings::add(Warning warning) {
  constexpr size_t most_kept = 100;
  if (std::ranges::find(list_, warning) != list_.end()) return;
  if (list_.size() < most_kept) {
    list_.push_back(std::move(warning));
  } else {
    ++omitted_;
  }
}

void Warnings::add(const Warnings& others) {
  for (const Warning& warning : others.list_) add(warning);
  omitted_ += others.omitted_;
}

}  // namespace farframe
