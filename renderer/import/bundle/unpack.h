#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>

#include "base/bytes.h"

namespace farframe {

// How much one upload may unpack to, with the archives inside it. Thread safe.
class UnpackBudget {
 public:
  explicit UnpackBudget(size_t upload_size);

  // Throws `limit_exceeded` once it is overdrawn, and from then on.
  void spend(uint64_t bytes);

 private:
  size_t upload_size_;
  uint64_t allowed_;
  std::atomic<uint64_t> spent_ = 0;
};

// Unpacks a bare deflate stream. Empty unless it gives `size` bytes with that CRC-32.
std::optional<Bytes> inflate(std::string_view packed, size_t size, uint32_t crc);

// Unpacks a zlib stream into `unpacked`. False unless it fills that.
bool inflate_zlib(std::string_view packed, std::span<char> unpacked);

bool is_gzip(std::string_view bytes);
Bytes gunzip(std::string_view packed, UnpackBudget& budget);

}  // namespace farframe
