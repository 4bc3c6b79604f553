#include "renderer/cpu/gather/generated_normals.h"

#include "base/parallel.h"

namespace farframe {
namespace {

// Triangles that fill `run` pixels in a row or, for a run of two, in a column. One may be listed many times.
Buffer<uint32_t> large_triangles(const Band& band, size_t samples, uint32_t run) {
  Buffer<uint32_t> large;
  for (const Layer& layer : band.layers) {
    if (large.empty() || large.back() != layer.id) large.push_back(layer.id);
  }
  if (band.ids.empty()) return large;
  const int left = band.left, right = band.right;
  size_t count = large.size();
  std::vector<uint32_t> above(right, 0);
  for (int row = 0; row < band.rows; ++row) {
    large.resize(count + right - left);
    uint32_t* next = large.data() + count;
    const uint32_t* pixel = &band.ids[row * band.stride + left * samples];
    uint32_t before = 0, length = 0;
    for (int x = left; x < right; ++x, pixel += samples) {
      const bool is_filled =
          samples == 1 || ((load<uint64_t>(pixel) == load<uint64_t>(pixel + 2)) & (pixel[0] == pixel[1]));
      const uint32_t id = pixel[0] & -uint32_t{is_filled};
      length = (length & -uint32_t{id == before}) + 1;
      // Every id is written, and kept only by moving on, which takes no branch.
      *next = id;
      next += (id != 0) & ((length == run) | ((length == 1) & (run == 2) & (id == above[x])));
      before = above[x] = id;
    }
    count = next - large.data();
  }
  large.resize(count);
  return large;
}

bool lacks_normals(const Surface& surface) {
  return surface.normals == Surface::Normals::creased && !surface.corner_normals;
}

}  // namespace

bool GeneratedNormals::are_needed(const Frame& frame) {
  return std::ranges::any_of(frame.surfaces, lacks_normals);
}

GeneratedNormals::GeneratedNormals(const Frame& frame, std::span<const Band> bands)
    : by_drawable_(frame.surfaces.size()) {
  const DrawList& list = frame.list;
  if (!are_needed(frame)) return;

  const uint32_t run = frame.purpose == Purpose::normals ? 1 : frame.is_draft ? 6 : list.samples == 1 ? 3 : 2;
  std::vector<Buffer<uint32_t>> large(bands.size());
  parallel_for(bands.size(), [&](size_t i) { large[i] = large_triangles(bands[i], list.samples, run); });
  uint32_t first_id = 0, count = 0;
  CreasedNormals* normals = nullptr;
  for (const Buffer<uint32_t>& ids : large) {
    for (const uint32_t id : ids) {
      if (id - first_id >= count) {
        const size_t drawable = list.drawable_of(id);
        const Mesh* mesh = list.drawables[drawable].mesh.get();
        if (!by_drawable_[drawable] && lacks_normals(frame.surfaces[drawable]))
          by_drawable_[drawable] = &by_mesh_.try_emplace(mesh, *mesh, frame.scene.settings.crease_angle).first->second;
        normals = by_drawable_[drawable];
        first_id = list.drawables[drawable].first_id;
        count = list.drawables[drawable].id_count();
      }
      if (normals) normals->want(id - first_id);
    }
  }
  std::vector<CreasedNormals*> all;
  for (auto& entry : by_mesh_) all.push_back(&entry.second);
  parallel_for(all.size(), [&](size_t i) { all[i]->compute(); });
}

}  // namespace farframe
