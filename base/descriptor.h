#pragma once

#include <string>
#include <utility>

#include "base/bytes.h"

namespace farframe {

// The one owner of a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

// Passes a system call's result through, or throws std::system_error for `errno` if it is negative.
long check_call(long result, const std::string& what);

void write_all(int descriptor, std::string_view bytes);
size_t file_size(int descriptor);

// The first `size` bytes of a file, which must not shrink while they are held.
Bytes map_file(int descriptor, size_t size);

// A file in memory that nobody can change any more, for passing bytes to another process.
Descriptor seal_bytes(std::string_view bytes);

// Throws unless the file came from seal_bytes, since another process could otherwise pull it from under us.
Bytes map_sealed(const Descriptor& file);

}  // namespace farframe
