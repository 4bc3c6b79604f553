#pragma once

#include <memory>

#include "base/error.h"

namespace farframe {

// Caps how many of something are under way.
class Places {
 public:
  // `what` follows a number, as in "batches are being downloaded".
  Places(long most, std::string_view what) : most_(most), what_(what) {}

  // Throws `busy` if none is free. The place is free again when the last copy goes, on whichever thread.
  std::shared_ptr<void> take() const {
    if (taken_.use_count() > most_) throw Error(ErrorCode::busy, "{} {} already; try again in a moment", most_, what_);
    return std::make_shared<std::shared_ptr<int>>(taken_);
  }

 private:
  long most_;
  std::string_view what_;
  std::shared_ptr<int> taken_ = std::make_shared<int>();
};

}  // namespace farframe
