#pragma once

#include <span>

#include "base/bytes.h"
#include "renderer/import/gltf/budget.h"

namespace farframe::gltf {

// The values are glTF's.
enum class Component { int8 = 5120, uint8, int16, uint16, int32, uint32, float32 };

constexpr size_t size_of(Component component) {
  return component <= Component::uint8 ? 1 : component <= Component::uint16 ? 2 : 4;
}

// Which elements of an accessor to read: those in `list` if it is not empty, else a run.
struct Selection {
  size_t first = 0;
  size_t count = 0;
  std::span<const uint32_t> list;
};

// `count` elements of `width` components each, all of which lie within `bytes`.
struct Accessor {
  Bytes bytes;
  size_t count = 0;
  size_t width = 1;
  size_t stride = 0;
  Component component = Component::float32;
  bool normalized = false;

  size_t element_size() const { return width * size_of(component); }

  // Writes `out_width` floats for each selected element, which must exist. Components that it lacks are 1.
  void convert(const Selection& selection, size_t out_width, float* out) const;

  // T is made of floats.
  template <class T>
  Buffer<T> read(const Selection& selection, Budget& budget) const {
    budget.spend(selection.count * sizeof(T));
    Buffer<T> values(selection.count);
    constexpr size_t float_size = sizeof(float);
    convert(selection, sizeof(T) / float_size, reinterpret_cast<float*>(values.data()));
    return values;
  }

  // The first component of each element. One that is negative or too large becomes UINT32_MAX.
  Buffer<uint32_t> read_indices(Budget& budget) const;
};

// Takes over a buffer without copying it.
Bytes share_bytes(Buffer<char> buffer);

}  // namespace farframe::gltf
