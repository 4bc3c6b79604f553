#include "renderer/import/gltf/compression/meshopt.h"

#include <bit>

#include <meshoptimizer.h>

#include "base/text.h"
#include "renderer/import/gltf/compression/meshopt_v1.h"

namespace farframe::gltf {
namespace {

// From luma, two signed chroma values and alpha to RGBA. The highest bit set in alpha marks how many bits all four use.
template <class T>
void undo_color_filter(Buffer<char>& data) {
  using Stored = glm::vec<4, T>;
  using Signed = std::make_signed_t<T>;
  for (size_t at = 0; at < data.size(); at += sizeof(Stored)) {
    const auto stored = load<Stored>(&data[at]);
    const int full = (1 << std::bit_width(stored.w | 1u)) - 1, alpha = stored.w & full >> 1;
    const float luma = stored.x, orange = static_cast<Signed>(stored.y), green = static_cast<Signed>(stored.z);
    const glm::vec4 color(luma + orange - green, luma + green, luma - orange - green, alpha << 1 | (alpha & 1));
    const Stored result(glm::round(glm::clamp(color / static_cast<float>(full), 0.0f, 1.0f) *
                                   static_cast<float>(std::numeric_limits<T>::max())));
    std::memcpy(&data[at], &result, sizeof result);
  }
}

void undo_filter(const Json& filter, size_t count, size_t stride, Buffer<char>& data) {
  const std::string_view name = filter.text("NONE");
  if (name == "OCTAHEDRAL" && (stride == 4 || stride == 8)) {
    meshopt_decodeFilterOct(data.data(), count, stride);
  } else if (name == "QUATERNION" && stride == 8) {
    meshopt_decodeFilterQuat(data.data(), count, stride);
  } else if (name == "EXPONENTIAL" && stride % 4 == 0) {
    meshopt_decodeFilterExp(data.data(), count, stride);
  } else if (name == "COLOR" && stride == 4) {
    undo_color_filter<uint8_t>(data);
  } else if (name == "COLOR" && stride == 8) {
    undo_color_filter<uint16_t>(data);
  } else if (name != "NONE") {
    filter.fail(fmt::format("can't be {} for elements of {} bytes", quote(name), stride));
  }
}

using Decoder = int (*)(void* out, size_t count, size_t stride, const unsigned char* packed, size_t size);

int decode_attributes(void* out, size_t count, size_t stride, const unsigned char* packed, size_t size) {
  if (size == 0 || packed[0] != meshopt_v1_signature)
    return meshopt_decodeVertexBuffer(out, count, stride, packed, size);
  return decode_meshopt_v1({packed, size}, stride, {static_cast<uint8_t*>(out), count * stride}) ? 0 : -1;
}

// The library asserts these conditions instead of checking them.
Decoder choose_decoder(const Json& mode, size_t count, size_t stride) {
  const bool fits_an_index = stride == 2 || stride == 4;
  if (mode.text() == "ATTRIBUTES" && stride > 0 && stride <= 256 && stride % 4 == 0) return decode_attributes;
  if (mode.text() == "TRIANGLES" && fits_an_index && count % 3 == 0) return meshopt_decodeIndexBuffer;
  if (mode.text() == "INDICES" && fits_an_index) return meshopt_decodeIndexSequence;
  mode.fail(fmt::format("can't be {} for {} elements of {} bytes", quote(mode.text()), count, stride));
}

}  // namespace

Json meshopt_extension(const Json& owner) {
  const Json khronos = owner.extension("KHR_meshopt_compression");
  return khronos ? khronos : owner.extension("EXT_meshopt_compression");
}

Bytes decode_meshopt(const Json& extension, const Bytes& packed, Budget& budget) {
  const size_t count = extension["count"].whole(), stride = extension["byteStride"].whole();
  const Decoder decode = choose_decoder(extension["mode"], count, stride);
  if (count == 0) return {};
  budget.spend(count * stride);
  Buffer<char> data(count * stride);
  if (decode(data.data(), count, stride, packed.data(), packed.size()) != 0) extension.fail("holds damaged data");
  undo_filter(extension["filter"], count, stride, data);
  return share_bytes(std::move(data));
}

}  // namespace farframe::gltf
