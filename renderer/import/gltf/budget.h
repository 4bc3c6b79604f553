#pragma once

#include <algorithm>
#include <atomic>

#include "base/error.h"
#include "base/limits.h"

namespace farframe::gltf {

// Bounds the bytes that a file unpacks to. Compression, sparse accessors and data that is used many times all let a few
// bytes stand for many, so no single count can be checked against the file's size. `spend` is thread safe.
class Budget {
 public:
  void add_input(size_t bytes) { allowed_ = std::min(limits::unpacked_bytes, allowed_ + bytes * greatest_ratio); }

  // Call it before allocating.
  void spend(size_t bytes) {
    if (bytes > allowed_ || (spent_ += bytes) > allowed_) {
      throw Error(ErrorCode::limit_exceeded, "the glTF file unpacks to more than {} MiB, the limit for one of its size",
                  allowed_ >> 20);
    }
  }

 private:
  static constexpr size_t greatest_ratio = 1024;
  size_t allowed_ = size_t{64} << 20;
  std::atomic<size_t> spent_ = 0;
};

}  // namespace farframe::gltf
