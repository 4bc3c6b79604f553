#include "renderer/plan/sections/cut_cache.h"

#include <algorithm>
#include <set>

#include "base/parallel.h"
#include "renderer/geometry/cutting/cross_section.h"

namespace farframe {

bool CutCache::Solid::is_gone() const {
  return meshes.empty() || std::ranges::any_of(meshes, [](const auto& mesh) { return mesh.expired(); });
}

CutCache::Solid& CutCache::solid_of(std::span<const MeshPtr> meshes) {
  std::vector<const Mesh*> key(meshes.size());
  std::ranges::transform(meshes, key.begin(), &MeshPtr::get);
  Solid& solid = solids_[std::move(key)];
  // New meshes can have the addresses of some that are gone.
  if (solid.is_gone()) solid = {{meshes.begin(), meshes.end()}, nullptr, ++solid_count_};
  return solid;
}

std::vector<CutCache::Cut> CutCache::provide(std::span<const Request> requests) {
  struct Task {
    const Request* request;
    Solid* solid;
    Cut* cut;
  };
  std::vector<Task> all, to_close, to_cut;
  std::set<const void*> seen;
  for (const Request& request : requests) {
    Solid& solid = solid_of(request.solid);
    const glm::dvec4& plane = request.plane;
    std::vector<const Mesh*> stand_ins;
    for (const auto& [mesh, source] : request.stand_ins) stand_ins.push_back(mesh.get());
    Entry& entry = cuts_[{solid.number, {plane.x, plane.y, plane.z, plane.w, request.tolerance}, stand_ins}];
    entry.last_frame = frame_;
    const Task& task = all.emplace_back(Task{&request, &solid, &entry.cut});
    if (!solid.closure && seen.insert(&solid).second) to_close.push_back(task);
    if (!entry.cut.section && seen.insert(&entry).second) to_cut.push_back(task);
  }
  parallel_for(to_close.size(), [&](size_t i) {
    to_close[i].solid->closure = std::make_shared<const Closure>(to_close[i].request->solid);
  });
  parallel_for(to_cut.size(), [&](size_t i) {
    const auto& [meshes, plane, tolerance, stand_ins] = *to_cut[i].request;
    const Closure& closure = *to_cut[i].solid->closure;
    std::vector<SolidPiece> pieces;
    if (closure.is_whole && !stand_ins.empty()) {
      for (const auto& [mesh, source] : stand_ins) pieces.push_back({mesh, source});
    } else {
      for (uint32_t source = 0; source < meshes.size(); ++source) pieces.push_back({meshes[source], source});
    }
    *to_cut[i].cut = {std::make_shared<const CrossSection>(cut_solid(pieces, closure, plane)),
                      has_face_on(pieces, plane, tolerance), !closure.is_whole};
  });
  std::vector<Cut> cuts(all.size());
  std::ranges::transform(all, cuts.begin(), [](const Task& task) { return *task.cut; });
  return cuts;
}

void CutCache::start_frame() {
  constexpr size_t frames_kept = 8;
  ++frame_;
  std::erase_if(cuts_, [&](const auto& entry) { return entry.second.last_frame + frames_kept < frame_; });
}

void CutCache::drop_unused() {
  std::erase_if(solids_, [](const auto& entry) { return entry.second.is_gone(); });
  if (solids_.empty()) cuts_.clear();
}

}  // namespace farframe
