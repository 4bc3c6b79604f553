#pragma once

#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace farframe {

// Read-only bytes that keep their owner alive: a string, a mapped file, or a slice of either. Cheap to copy.
class Bytes {
 public:
  Bytes() = default;
  Bytes(std::string_view view, std::shared_ptr<const void> owner) : view_(view), owner_(std::move(owner)) {}
  explicit Bytes(std::string text) {
    auto owner = std::make_shared<const std::string>(std::move(text));
    view_ = *owner;
    owner_ = std::move(owner);
  }

  std::string_view view() const { return view_; }
  const unsigned char* data() const { return reinterpret_cast<const unsigned char*>(view_.data()); }
  size_t size() const { return view_.size(); }
  Bytes slice(size_t offset, size_t length = std::string_view::npos) const {
    return {view_.substr(offset, length), owner_};
  }

 private:
  std::string_view view_;
  std::shared_ptr<const void> owner_;
};

// Reads a little-endian value at any alignment. The caller has checked the range.
template <class T>
T load(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

template <class T>
struct UninitializedAllocator : std::allocator<T> {
  // Small values are read 16 bytes at a time, from any one of them, so the last needs something after it.
  static constexpr size_t spare = 15 / sizeof(T);

  T* allocate(size_t count) { return std::allocator<T>::allocate(count + spare); }
  void deallocate(T* values, size_t count) { std::allocator<T>::deallocate(values, count + spare); }
  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
  template <class U, class... Arguments>
  void construct(U* place, Arguments&&... arguments) {
    ::new (static_cast<void*>(place)) U(std::forward<Arguments>(arguments)...);
  }
};

// A vector whose resize(n) leaves the new elements unset, for arrays that are about to be filled.
template <class T>
using Buffer = std::vector<T, UninitializedAllocator<T>>;

}  // namespace farframe
