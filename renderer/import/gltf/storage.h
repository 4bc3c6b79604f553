#pragma once

#include <mutex>

#include "renderer/import/files/companions.h"
#include "renderer/import/gltf/accessor.h"
#include "renderer/import/gltf/json.h"
#include "renderer/import/reader.h"

namespace farframe::gltf {

// A file's buffers, buffer views and accessors, with every range checked. Each is unpacked once, when first asked for,
// so a fault in one that is never used does no harm. Thread safe.
class Storage {
 public:
  Storage(const Json& root, const ModelFile& file, const std::optional<Bytes>& binary_chunk, Companions& companions);

  // `reference` is the number of a view or an accessor.
  const Bytes& view(const Json& reference);
  // Refuses one with fewer than `least_width` components in an element, or fewer than `least_count` elements.
  const Accessor& accessor(const Json& reference, size_t least_width, size_t least_count = 0);
  const Json& accessor_json(const Json& reference) const { return reference.pick(accessors_); }

  Budget& budget() { return budget_; }

 private:
  // `make` must start no parallel work: a thread that waits for it may take up a task that wants the same lock.
  template <class T>
  class Lazy {
   public:
    template <class Make>
    const T& get(const Make& make) {
      const std::lock_guard lock(mutex_);
      if (failure_) std::rethrow_exception(failure_);
      try {
        if (!value_) value_ = make();
      } catch (const Error&) {
        failure_ = std::current_exception();
        throw;
      }
      return *value_;
    }

   private:
    std::mutex mutex_;
    std::optional<T> value_;
    std::exception_ptr failure_;
  };

  Bytes range_of_buffer(const Json& range) const;
  Accessor locate(const Json& json, Accessor layout);
  Accessor make_accessor(const Json& json);
  void apply_sparse(const Json& sparse, const Accessor& layout, Buffer<char>& elements);

  std::vector<Json> buffers_, views_, accessors_;
  std::vector<std::optional<Bytes>> buffer_bytes_;
  std::vector<Lazy<Bytes>> view_bytes_;
  std::vector<Lazy<Accessor>> made_accessors_;
  Budget budget_;
};

}  // namespace farframe::gltf
