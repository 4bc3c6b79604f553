#include "renderer/geometry/measure/part_measures.h"

#include <algorithm>
#include <map>

#include "base/parallel.h"
#include "base/text.h"
#include "renderer/geometry/measure/surface.h"

namespace farframe {
namespace {

std::vector<const Mesh*> surfaces_of(const Node& node) {
  std::vector<const Mesh*> meshes;
  for (const Part& part : node.parts) {
    if (part.mesh->primitive == Primitive::triangles && part.mesh->primitive_count() > 0 && !part.is_hidden &&
        !part.is_highlight)
      meshes.push_back(part.mesh.get());
  }
  return meshes;
}

void place(std::span<const Mesh* const> meshes, const glm::dmat4& transform, std::vector<PlacedMesh>& placed) {
  for (const Mesh* mesh : meshes) placed.push_back({mesh, transform * translation_matrix(mesh->origin)});
}

double area_of(std::span<const Mesh* const> meshes, const glm::dmat3& transform) {
  double area = 0;
  for (const Mesh* mesh : meshes) area += area_of(*mesh, transform);
  return area;
}

// What a transform multiplies every area by. Unset if that depends on the way that it faces.
std::optional<double> area_scale(const glm::dmat3& transform) {
  const glm::dmat3 squares = transpose(transform) * transform;
  const double scale = (squares[0][0] + squares[1][1] + squares[2][2]) / 3;
  for (int i = 0; i < 3; ++i) {
    if (length(squares[i] - glm::dmat3(scale)[i]) > 1e-6 * scale) return std::nullopt;
  }
  return scale;
}

// What some surfaces add up to.
struct Sum {
  void add(const Sum& more) {
    surfaces += more.surfaces;
    shells += more.shells;
    volume += more.volume;
    any_open |= more.any_open;
    if (!spoiler) std::tie(spoiler, reason) = std::tie(more.spoiler, more.reason);
  }

  size_t surfaces = 0, shells = 0;
  double volume = 0;
  bool any_open = false;
  // The first part that has no volume, and why.
  const MeasuredPart* spoiler = nullptr;
  const std::string* reason = nullptr;
};

Sum sum_of(const StatedMeasures& surface, const MeasuredPart& part, double volume_scale) {
  return {1,
          surface.shells,
          surface.volume.value_or(0) * volume_scale,
          !surface.watertight,
          surface.volume ? nullptr : &part,
          &surface.no_volume_reason};
}

class TreeMeasurer {
 public:
  std::vector<MeasuredPart> run(const Node& root) {
    count_nodes(root);
    list(root, nullptr);
    measure_shapes();
    parallel_runs(parts_.size(), 64, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) measure_own(i);
    });
    join_open_parts();
    for (size_t i = parts_.size(); i-- > 0;) finish(i);
    return std::move(parts_);
  }

 private:
  // A node's meshes, which instances share, and what its reader says of them.
  using Shape = std::pair<std::vector<const Mesh*>, const StatedMeasures*>;
  using Shapes = std::map<Shape, StatedMeasures>;

  struct Tally {
    size_t parent;
    const Shapes::value_type* shape;
    Sum settled;
    Sum pieces;  // Open surfaces, which others may close.
  };

  void list(const Node& node, const size_t* parent) {
    if (!node.visible) return;
    const size_t index = parts_.size();
    const uint32_t number = parent ? parts_.back().number + 1 : is_root_a_part(node) ? 1 : 0;
    parts_.push_back({&node, number, parent ? parts_[*parent].number : 0,
                      parent ? parts_[*parent].to_model * node.transform : node.transform});
    tallies_.push_back({parent ? *parent : 0, &*shapes_.try_emplace({surfaces_of(node), node.measures.get()}).first});
    for (const NodePtr& child : node.children) list(*child, &index);
  }

  void measure_shapes() {
    std::vector<Shapes::value_type*> all;
    for (auto& shape : shapes_) all.push_back(&shape);
    parallel_for(all.size(), [&](size_t i) {
      auto& [shape, measures] = *all[i];
      const auto& [meshes, stated] = shape;
      std::vector<PlacedMesh> placed;
      place(meshes, glm::dmat4(1), placed);
      measures = stated ? *stated : placed.empty() ? StatedMeasures() : measure_surface(placed);
      if (!measures.area) measures.area = area_of(meshes, glm::dmat3(1));
    });
  }

  void measure_own(size_t index) {
    MeasuredPart& part = parts_[index];
    Tally& tally = tallies_[index];
    const auto& [meshes, stated] = tally.shape->first;
    const StatedMeasures& surface = tally.shape->second;
    part.measures.bounds = bounds_of(flatten({.transform = part.to_model, .parts = part.node->parts}));
    for (const Part& own : part.node->parts) part.measures.has_toolpath |= !own.mesh->beads.empty();
    if (meshes.empty() && !stated) return;
    for (const Mesh* mesh : meshes) part.measures.triangles += mesh->primitive_count();
    const glm::dmat3 linear(part.to_model);
    const std::optional<double> scale = area_scale(linear);
    part.measures.area = scale ? *surface.area * *scale : area_of(meshes, linear);
    (surface.watertight || stated ? tally.settled : tally.pieces) =
        sum_of(surface, part, std::abs(determinant(linear)));
  }

  // An exporter may make a part of each face of a solid, or of each material.
  void join_open_parts() {
    constexpr size_t most_triangles = 20'000'000;  // A small file can place one mesh very often.
    std::vector<PlacedMesh> placed;
    size_t triangles = 0;
    for (size_t i = 0; i < parts_.size(); ++i) {
      if (tallies_[i].pieces.surfaces == 0) continue;
      ++piece_count_;
      triangles += parts_[i].measures.triangles;
      place(tallies_[i].shape->first.first, parts_[i].to_model, placed);
    }
    if (piece_count_ > 1 && triangles <= most_triangles) joined_ = measure_surface(placed);
  }

  // Its children have been added to it.
  void finish(size_t index) {
    const Tally& tally = tallies_[index];
    Measures& measures = parts_[index].measures;
    Sum sum = tally.settled;
    sum.add(joined_ && tally.pieces.surfaces == piece_count_ ? sum_of(*joined_, parts_[index], 1) : tally.pieces);
    measures.shells = sum.shells;
    measures.watertight = sum.surfaces > 0 && !sum.any_open;
    if (sum.surfaces == 0) {
      measures.no_volume_reason = "it has no surfaces";
    } else if (!sum.spoiler) {
      measures.volume = sum.volume;
    } else if (sum.spoiler == &parts_[index] || sum.surfaces == 1) {
      measures.no_volume_reason = *sum.reason;
    } else {
      measures.no_volume_reason =
          fmt::format("in {}, {}", quote(part_name(*sum.spoiler->node, sum.spoiler->number)), *sum.reason);
    }
    if (index == 0) return;
    tallies_[tally.parent].settled.add(tally.settled);
    tallies_[tally.parent].pieces.add(tally.pieces);
    Measures& above = parts_[tally.parent].measures;
    above.triangles += measures.triangles;
    above.area += measures.area;
    above.has_toolpath |= measures.has_toolpath;
    above.bounds.add(measures.bounds);
  }

  std::vector<MeasuredPart> parts_;
  std::vector<Tally> tallies_;  // One for each part.
  Shapes shapes_;
  size_t piece_count_ = 0;
  std::optional<StatedMeasures> joined_;
};

}  // namespace

std::vector<MeasuredPart> measure_parts(const Node& root) {
  return TreeMeasurer().run(root);
}

}  // namespace farframe
