#include "renderer/geometry/detail_levels.h"

#include <algorithm>
#include <ranges>

namespace farframe {
namespace {

bool is_worth_simplifying(const Part& part) {
  constexpr size_t fewest_triangles = 48;
  const Mesh& mesh = *part.mesh;
  return mesh.primitive == Primitive::triangles && mesh.primitive_count() >= fewest_triangles &&
         !(part.material && part.material->wireframe);
}

double largest_scale(const glm::dmat3& linear) {
  return std::sqrt(std::max({dot(linear[0], linear[0]), dot(linear[1], linear[1]), dot(linear[2], linear[2])}));
}

// Chooses levels for one instance.
class Chooser {
 public:
  // The error allowed at a point of the world is its dot product with `allowed`.
  Chooser(const Instance& instance, const glm::dvec4& allowed)
      : allowed_(allowed * instance.transform / largest_scale(instance.transform)) {}

  // Calls `use` with each mesh to draw, or with null for the original.
  template <class Use>
  void choose(const DetailPiece& piece, const Use& use) const {
    const double allowed = allowed_.w - Box<double>{piece.bounds.min, piece.bounds.max}.reach(-glm::dvec3(allowed_));
    for (const DetailLevel& level : std::views::reverse(piece.levels)) {
      if (level.error <= std::max(0.0, allowed)) return use(level.mesh);
    }
    if (piece.children.empty()) use(nullptr);
    for (const DetailPiecePtr& child : piece.children) choose(*child, use);
  }

 private:
  glm::dvec4 allowed_;  // In the mesh's own space and units.
};

}  // namespace

DetailLevels::DetailLevels() : pieces_(std::bind_front(&DetailLevels::make, this)) {}

DetailPiecePtr DetailLevels::find_or_start(const Part& part) {
  return is_worth_simplifying(part) ? pieces_.find_or_start(part.mesh) : nullptr;
}

DetailPiece DetailLevels::make(const Mesh& mesh, const std::function<bool()>& is_wasted) {
  const DetailPiecePtr whole = simplify_in_pieces(mesh, latest_cut_, is_wasted);
  if (!whole) return {};
  if (!whole->children.empty()) latest_cut_ = whole;
  return *whole;
}

void DetailLevels::simplify(Shot& shot, float most_error_in_pixels, InstanceBatches* batches) {
  if (!shot.scene.sections.empty()) shot.unsimplified = shot.instances;
  const auto choose_for_batch = [&](const Instance& instance, double error, std::vector<MeshPtr>& meshes) {
    const MeshPtr& mesh = instance.part->mesh;
    const auto use = [&](const MeshPtr& level) { meshes.push_back(level ? level : mesh); };
    const DetailPiecePtr whole = find_or_start(*instance.part);
    whole ? Chooser(instance, {0, 0, 0, error}).choose(*whole, use) : use(nullptr);
    return whole || !is_worth_simplifying(*instance.part);
  };
  const size_t merged = batches ? batches->merge(shot, most_error_in_pixels, choose_for_batch) : 0;

  const View& view = shot.view;
  const glm::dvec4 depth = view.perspective ? -transpose(view.from_world)[2] : glm::dvec4(0, 0, 0, 1);
  const glm::dvec4 allowed = depth * (view.unit * most_error_in_pixels / view.focal.x);
  const auto stand_ins = std::make_shared<std::deque<Part>>();
  std::vector<Instance> chosen;
  chosen.reserve(shot.instances.size());
  // A merged mesh has used up the allowed error already.
  chosen.assign(shot.instances.begin(), shot.instances.begin() + static_cast<ptrdiff_t>(merged));
  for (const Instance& instance : std::span(shot.instances).subspan(merged)) {
    const Part& part = *instance.part;
    const DetailPiecePtr whole = find_or_start(part);
    const auto use = [&](const MeshPtr& level) {
      chosen.push_back(instance);
      if (!level) return;
      stand_ins->emplace_back(part).mesh = level;
      chosen.back().part = &stand_ins->back();
    };
    whole ? Chooser(instance, allowed).choose(*whole, use) : use(nullptr);
  }
  shot.instances = std::move(chosen);
  if (!stand_ins->empty()) shot.stand_ins.push_back(stand_ins);
}

void DetailLevels::drop_unused() {
  if (!pieces_.drop_unused()) latest_cut_ = DetailPiecePtr();
}

}  // namespace farframe
