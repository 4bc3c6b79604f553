#include "renderer/geometry/detail_levels.h"

#include <algorithm>

#include <sys/resource.h>
#include <unistd.h>

namespace farframe {
namespace {

bool is_worth_simplifying(const Part& part) {
  constexpr size_t fewest_triangles = 48;
  const Mesh& mesh = *part.mesh;
  return mesh.primitive == Primitive::triangles && mesh.primitive_count() >= fewest_triangles && mesh.uvs[1].empty() &&
         !(part.material && part.material->wireframe);
}

}  // namespace

void DetailLevels::prepare(std::span<const Instance> instances) {
  const std::lock_guard lock(mutex_);
  for (const Instance& instance : instances) {
    const MeshPtr& mesh = instance.part->mesh;
    if (!is_worth_simplifying(*instance.part) || pieces_.find(mesh.get())) continue;
    pieces_.put(mesh, {});
    waiting_.emplace_back(mesh);
  }
  if (waiting_.empty()) return;
  if (!builder_.joinable()) builder_ = std::jthread([this](const std::stop_token& stop) { build_waiting(stop); });
  wake_.notify_one();
}

void DetailLevels::build_waiting(const std::stop_token& stop) {
  setpriority(PRIO_PROCESS, 0, 15);
  std::unique_lock lock(mutex_);
  while (wake_.wait(lock, stop, [&] { return !waiting_.empty(); }) && !stop.stop_requested()) {
    const MeshPtr mesh = waiting_.front().lock();
    const std::vector<DetailPiece> earlier =
        mesh && mesh->primitive_count() > detail_piece_size ? latest_cut_ : std::vector<DetailPiece>();
    lock.unlock();
    std::vector<DetailPiece> pieces;
    try {
      // Once nobody else holds the mesh, the work is wasted.
      if (mesh)
        pieces = simplify_in_pieces(*mesh, earlier, [&] { return stop.stop_requested() || mesh.use_count() == 1; });
    } catch (const std::bad_alloc&) {
      // The mesh is then drawn as it is.
    }
    lock.lock();
    if (pieces.size() > 1) latest_cut_ = pieces;
    if (mesh) pieces_.put(mesh, std::move(pieces));
    waiting_.pop_front();
  }
}

void DetailLevels::simplify(Shot& shot, float most_error_in_pixels) {
  const std::lock_guard lock(mutex_);
  const View& view = shot.view;
  const auto stand_ins = std::make_shared<std::deque<Part>>();
  std::vector<Instance> chosen;
  chosen.reserve(shot.instances.size());
  for (const Instance& instance : shot.instances) {
    const std::vector<DetailPiece>* pieces = pieces_.find(instance.part->mesh.get());
    if (!pieces || pieces->empty() || !is_worth_simplifying(*instance.part)) {
      chosen.push_back(instance);
      continue;
    }
    const glm::dmat4 to_view = view.from_world * instance.transform;
    const glm::dmat3 linear(to_view);
    const double scale =
        std::sqrt(std::max({dot(linear[0], linear[0]), dot(linear[1], linear[1]), dot(linear[2], linear[2])}));
    const glm::dvec3 toward_eye = transpose(linear)[2];
    for (const DetailPiece& piece : *pieces) {
      const double distance = -to_view[3].z - Box<double>{piece.bounds.min, piece.bounds.max}.reach(toward_eye);
      const double allowed = most_error_in_pixels * (view.perspective ? distance : 1) / (view.focal.x * scale);
      const auto too_coarse =
          std::ranges::upper_bound(piece.levels.begin() + 1, piece.levels.end(), allowed, {}, &DetailLevel::error);
      const MeshPtr& level = too_coarse[-1].mesh;
      chosen.push_back(instance);
      if (level)
        chosen.back().part = &stand_ins->emplace_back(Part{level, instance.part->material, instance.part->is_stray});
    }
  }
  shot.instances = std::move(chosen);
  shot.stand_ins.push_back(stand_ins);
}

void DetailLevels::drop_unused() {
  const std::lock_guard lock(mutex_);
  pieces_.drop_unused();
  if (pieces_.empty()) latest_cut_.clear();
}

}  // namespace farframe
