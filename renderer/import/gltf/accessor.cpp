#include "renderer/import/gltf/accessor.h"

#include "base/parallel.h"
#include "renderer/import/with_type.h"

namespace farframe::gltf {
namespace {

constexpr size_t elements_per_run = 1 << 16;

// Calls `body` with a value of the component's type.
template <class Body>
void with_type(Component component, const Body& body) {
  const int index = static_cast<int>(component) - static_cast<int>(Component::int8);
  with_type_at<int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, float>(index, body);
}

template <class T>
float to_float(T value, bool normalized) {
  const auto number = static_cast<float>(value);
  if (std::is_floating_point_v<T> || !normalized) return number;
  return std::max(number / static_cast<float>(std::numeric_limits<T>::max()), -1.0f);
}

}  // namespace

void Accessor::convert(const Selection& selection, size_t out_width, float* out) const {
  const bool is_copy = component == Component::float32 && width == out_width && stride == element_size();
  parallel_runs(selection.count, elements_per_run, [&](size_t begin, size_t end) {
    if (is_copy && selection.list.empty()) {
      std::memcpy(out + begin * width, bytes.data() + (selection.first + begin) * stride, (end - begin) * stride);
      return;
    }
    with_type(component, [&]<class T>(T) {
      for (size_t i = begin; i < end; ++i) {
        const auto* element =
            bytes.data() + (selection.list.empty() ? selection.first + i : selection.list[i]) * stride;
        for (size_t k = 0; k < out_width; ++k) {
          out[i * out_width + k] = k < width ? to_float(load<T>(element + k * sizeof(T)), normalized) : 1;
        }
      }
    });
  });
}

Buffer<uint32_t> Accessor::read_indices(Budget& budget) const {
  budget.spend(count * sizeof(uint32_t));
  Buffer<uint32_t> indices(count);
  parallel_runs(count, elements_per_run, [&](size_t begin, size_t end) {
    if (component == Component::uint32 && stride == sizeof(uint32_t)) {
      std::memcpy(&indices[begin], bytes.data() + begin * stride, (end - begin) * stride);
      return;
    }
    with_type(component, [&]<class T>(T) {
      for (size_t i = begin; i < end; ++i) {
        const T value = load<T>(bytes.data() + i * stride);
        if constexpr (std::is_unsigned_v<T>) {
          indices[i] = value;
        } else {
          indices[i] =
              value >= 0 && static_cast<double>(value) < UINT32_MAX ? static_cast<uint32_t>(value) : UINT32_MAX;
        }
      }
    });
  });
  return indices;
}

Bytes share_bytes(Buffer<char> buffer) {
  const auto owner = std::make_shared<const Buffer<char>>(std::move(buffer));
  return {{owner->data(), owner->size()}, owner};
}

}  // namespace farframe::gltf
