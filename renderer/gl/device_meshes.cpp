#include "renderer/gl/device_meshes.h"

#include <set>

#include "base/parallel.h"
#include "renderer/geometry/creased_normals.h"

namespace farframe::gl {
namespace {

constexpr size_t shared_block_words = 8 << 20;
// Positions must start on a multiple of their size, and no array may start at 0.
constexpr size_t vertex_words = 3;
// The CPU renderer makes normals only for the triangles that show, which is much cheaper for a larger mesh.
constexpr size_t most_triangles_for_normals = 4'000'000;

struct Array {
  uint MeshArrays::*start;
  const void* data = nullptr;  // Null for creased normals that are yet to be made.
  size_t words = 0;
};
using Arrays = std::array<Array, 8>;

// Those that the surface does not read have no words.
Arrays arrays_of(const Frame& frame, size_t drawable) {
  const Mesh& mesh = *frame.list.drawables[drawable].mesh;
  const Surface& surface = frame.surfaces[drawable];
  const ShadingGroup& group = frame.groups[surface.group];
  const auto array = [](uint MeshArrays::*start, const auto& values, bool is_read) {
    return Array{start, values.data(), is_read ? values.size() * sizeof values[0] / sizeof(uint) : 0};
  };
  return {array(&MeshArrays::positions, mesh.positions, true),
          array(&MeshArrays::indices, mesh.indices, true),
          array(&MeshArrays::normals, mesh.normals, surface.normals == Surface::Normals::given),
          {&MeshArrays::corner_normals, surface.corner_normals,
           surface.normals == Surface::Normals::creased ? 3 * mesh.corner_count() : 0},
          array(&MeshArrays::colors, mesh.colors, group.has_point_colors),
          array(&MeshArrays::uv0, mesh.uvs[0], group.uses_uvs[0]),
          array(&MeshArrays::uv1, mesh.uvs[1], group.uses_uvs[1]),
          array(&MeshArrays::tangents, surface.made_tangents ? *surface.made_tangents : mesh.tangents,
                group.tangent_uv_set.has_value())};
}

size_t words_of(const Frame& frame, size_t drawable) {
  size_t words = 0;
  for (const Array& array : arrays_of(frame, drawable)) words += array.words;
  return divide_up(words, vertex_words) * vertex_words;
}

// Made tangents differ with the UV set that they follow, and creased normals with the option's whole degrees.
unsigned variant_of(const Frame& frame, size_t drawable) {
  const Surface& surface = frame.surfaces[drawable];
  unsigned variant = surface.made_tangents ? frame.groups[surface.group].tangent_uv_set.value_or(0) : 0;
  if (const auto angle = frame.scene.settings.crease_angle) variant += 2 * (1 + static_cast<unsigned>(*angle));
  for (const Array& array : arrays_of(frame, drawable)) variant = 2 * variant + (array.words > 0);
  return variant;
}

MeshArrays upload_mesh(const Frame& frame, size_t drawable, GLuint block, size_t start) {
  MeshArrays placed{};
  for (const Array& array : arrays_of(frame, drawable)) {
    if (array.words == 0) continue;
    farframe::Buffer<glm::vec3> made;
    if (!array.data) made = creased_normals(*frame.list.drawables[drawable].mesh, frame.scene.settings.crease_angle);
    glNamedBufferSubData(block, static_cast<GLintptr>(start * sizeof(uint)),
                         static_cast<GLsizeiptr>(array.words * sizeof(uint)), array.data ? array.data : made.data());
    placed.*array.start = static_cast<uint>(start);
    start += array.words;
  }
  return placed;
}

}  // namespace

bool DeviceMeshes::can_hold(const Frame& frame, size_t drawable) const {
  return vertex_words + words_of(frame, drawable) <= most_words_ &&
         (frame.surfaces[drawable].normals != Surface::Normals::creased ||
          frame.list.drawables[drawable].mesh->primitive_count() <= most_triangles_for_normals);
}

const DeviceMeshes::Entry* DeviceMeshes::find(const Frame& frame, size_t drawable) const {
  const Entry* entry = entries_.find(frame.list.drawables[drawable].mesh.get(), variant_of(frame, drawable));
  return entry && !entry->block.expired() ? entry : nullptr;
}

std::vector<DeviceMeshes::Place> DeviceMeshes::provide(const Frame& frame, std::span<const uint32_t> drawables) {
  std::set<std::pair<const Mesh*, unsigned>> missing;
  std::vector<uint32_t> waiting;
  size_t waiting_words = 0;
  for (const uint32_t drawable : drawables) {
    if (find(frame, drawable) ||
        !missing.emplace(frame.list.drawables[drawable].mesh.get(), variant_of(frame, drawable)).second)
      continue;
    const size_t words = words_of(frame, drawable);
    if (words > shared_block_words / 4) {
      upload_block(frame, {&drawable, 1});
      continue;
    }
    if (waiting_words + words > shared_block_words) {
      upload_block(frame, std::exchange(waiting, {}));
      waiting_words = 0;
    }
    waiting.push_back(drawable);
    waiting_words += words;
  }
  if (!waiting.empty()) upload_block(frame, waiting);

  std::vector<Place> places;
  places.reserve(drawables.size());
  for (const uint32_t drawable : drawables) {
    const Entry& entry = *find(frame, drawable);
    places.push_back({entry.block.lock()->buffer, entry.arrays});
  }
  return places;
}

void DeviceMeshes::upload_block(const Frame& frame, std::span<const uint32_t> drawables) {
  const auto block = std::make_shared<Block>();
  block->words = vertex_words;
  for (const uint32_t drawable : drawables)
    block->words += block->meshes.emplace_back(frame.list.drawables[drawable].mesh, words_of(frame, drawable)).second;
  block->buffer = make_buffer(block->words * sizeof(uint), nullptr, GL_STATIC_DRAW);
  check_errors();
  std::vector<MeshArrays> placed;
  size_t start = vertex_words;
  for (const uint32_t drawable : drawables) {
    placed.push_back(upload_mesh(frame, drawable, block->buffer, start));
    start += words_of(frame, drawable);
  }
  check_errors();
  blocks_.push_back(block);
  for (size_t i = 0; i < drawables.size(); ++i)
    entries_.put(frame.list.drawables[drawables[i]].mesh, {block, placed[i]}, variant_of(frame, drawables[i]));
}

void DeviceMeshes::drop_unused() {
  entries_.drop_unused();
  // A few meshes must not hold a whole block. They are uploaded again when they are next drawn.
  std::erase_if(blocks_, [](const auto& block) {
    size_t used = vertex_words;
    for (const auto& [mesh, words] : block->meshes) used += mesh.expired() ? 0 : words;
    return 2 * used < block->words;
  });
}

}  // namespace farframe::gl
