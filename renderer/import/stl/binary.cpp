#include <algorithm>
#include <atomic>

#include "base/parallel.h"
#include "renderer/import/reader.h"
#include "renderer/import/stl/colors.h"
#include "renderer/import/text_scanner.h"

namespace farframe {
namespace {

constexpr size_t count_offset = 80, header_size = 84;
// A facet is a normal, three corners and a two-byte attribute. Stored normals are too often wrong to use.
constexpr size_t facet_size = 50, corners_offset = 12, corners_size = 36, attribute_offset = 48;

size_t declared_count(std::string_view bytes) {
  return load<uint32_t>(&bytes[count_offset]);
}

size_t facet_count(std::string_view bytes, Warnings& warnings) {
  if (bytes.size() < header_size) {
    throw Error(ErrorCode::invalid_model, "the STL file ends at byte {}, within its 84-byte header", bytes.size());
  }
  const size_t declared = declared_count(bytes), present = (bytes.size() - header_size) / facet_size;
  const bool ends_with_a_facet = (bytes.size() - header_size) % facet_size == 0;
  if (declared == present) return present;
  if (declared == 0 || ends_with_a_facet) {
    warnings.add("wrong_count", "the STL header counts {} triangles but the file holds {}, which were drawn", declared,
                 present);
    return present;
  }
  if (declared > present) {
    throw Error(ErrorCode::invalid_model,
                "the STL file is cut short: its header counts {} triangles, but it ends at byte {}, after {}", declared,
                bytes.size(), present);
  }
  warnings.add("trailing_bytes", "left out {} bytes that follow the STL file's {} triangles",
               bytes.size() - header_size - declared * facet_size, declared);
  return declared;
}

}  // namespace

bool is_binary_stl(std::string_view bytes) {
  if (bytes.size() < header_size) return false;
  if (bytes.size() == header_size + declared_count(bytes) * facet_size) return true;
  if (is_plain_text(bytes)) return false;
  // The format has no signature. With a wrong count, it is known by numbers that could be a mesh's.
  const size_t sampled = std::min<size_t>(16, (bytes.size() - header_size) / facet_size);
  bool any_nonzero = false;
  for (size_t i = 0; i < sampled * 12; ++i) {
    const float size = std::abs(load<float>(&bytes[header_size + i / 12 * facet_size + i % 12 * 4]));
    if (size > 1e12f || (size > 0 && size < 1e-30f)) return false;
    any_nonzero = any_nonzero || size > 0;
  }
  return any_nonzero;
}

Model read_binary_stl(const ModelFile& file) {
  Model model{.up = Axis::z};
  const size_t count = facet_count(file.bytes.view(), model.warnings);
  Mesh mesh;
  mesh.positions.resize(count * 3);
  const stl::Attributes attributes{file.bytes.slice(std::min(file.bytes.size(), header_size + attribute_offset)).data(),
                                   facet_size, count};
  std::atomic<bool> attributes_vary = false;
  parallel_runs(count, 1 << 13, [&](size_t begin, size_t end) {
    const uint16_t first = attributes[0];
    unsigned differences = 0;
    const unsigned char* facet = file.bytes.data() + header_size + begin * facet_size;
    for (size_t i = begin; i < end; ++i, facet += facet_size) {
      std::memcpy(&mesh.positions[i * 3], facet + corners_offset, corners_size);
      differences |= load<uint16_t>(facet + attribute_offset) ^ first;
    }
    if (differences != 0) attributes_vary = true;
  });
  const std::string_view header = file.bytes.view().substr(0, count_offset);
  if (attributes_vary) mesh.colors = stl::corner_colors(header, attributes);
  MaterialPtr material;
  if (const auto color = stl::overall_color(header, count > 0 && !attributes_vary ? attributes[0] : 0);
      color && mesh.colors.empty()) {
    material = std::make_shared<const Material>(Material{.color = color});
  }
  model.root = share({.parts = {{finish_mesh(std::move(mesh), model.warnings), material}}});
  return model;
}

}  // namespace farframe
