#include "renderer/draw/smoothing.h"

#include "renderer/scene/parallel.h"

namespace farframe {
namespace {

// Triangles that fill two pixels in a row or in a column. Smaller ones look the same flat.
Buffer<uint32_t> large_triangles(const Band& band, size_t samples, bool takes_all) {
  Buffer<uint32_t> large;
  for (const Layer& layer : band.layers) {
    if (large.empty() || large.back() != layer.id) large.push_back(layer.id);
  }
  if (band.ids.empty()) return large;
  const size_t last = samples - 1;
  std::vector<uint32_t> above(band.right, 0);
  uint32_t latest = 0;
  for (int row = 0; row < band.rows; ++row) {
    const uint32_t* pixel = &band.ids[row * band.stride + band.left * samples];
    uint32_t before = 0;
    for (int x = band.left; x < band.right; ++x, pixel += samples) {
      const bool is_filled =
          (pixel[0] == pixel[last]) & (pixel[0] == pixel[last / 2]) & (pixel[0] == pixel[samples / 2]);
      const uint32_t id = is_filled ? pixel[0] : 0;
      if ((id != 0) & (id != latest) & (takes_all | (id == before) | (id == above[x]))) large.push_back(latest = id);
      before = above[x] = id;
    }
  }
  return large;
}

}  // namespace

Smoothing::Smoothing(const Frame& frame, std::span<const Band> bands) : by_drawable_(frame.surfaces.size()) {
  const DrawList& list = frame.list;
  for (size_t i = 0; i < by_drawable_.size(); ++i) {
    const Mesh* mesh = list.drawables[i].mesh.get();
    if (frame.surfaces[i].normals == Surface::Normals::creased)
      by_drawable_[i] = &by_mesh_.try_emplace(mesh, *mesh).first->second;
  }
  if (by_mesh_.empty()) return;

  std::vector<Buffer<uint32_t>> large(bands.size());
  parallel_for(bands.size(), [&](size_t i) {
    large[i] = large_triangles(bands[i], list.samples, frame.purpose == Purpose::normals);
  });
  for (const Buffer<uint32_t>& ids : large) {
    for (const uint32_t id : ids) {
      const size_t drawable = list.drawable_of(id);
      if (by_drawable_[drawable]) by_drawable_[drawable]->want(id - list.drawables[drawable].first_id);
    }
  }
  std::vector<CreasedNormals*> all;
  for (auto& [mesh, normals] : by_mesh_) all.push_back(&normals);
  parallel_for(all.size(), [&](size_t i) { all[i]->compute(); });
}

}  // namespace farframe
