#include <algorithm>
#include <optional>
#include <unordered_map>

#include "renderer/import/subject/primitives.h"
#include "renderer/import/subject/subject.h"

// A sample gives the model's bulk: a ball about its median that holds all but a few primitives. Nearly every model lies
// within three times that radius, and needs no more work. In the others, the primitives outside are visited from the
// farthest inward, until one turns out to belong to a real part: a screw set aside, the far end of a mast, a floor.
// What lies well beyond that part, or beyond the bulk if there is none, is the outliers.
//
//        .                    ,-- ball --.
//                            (   bulk    )     [part]                           /
//    outlier                  `----------'                                  outlier
namespace farframe {
namespace {

// Up to this many times as far as the last real thing, a primitive stays in the picture.
constexpr double margin = 1.5;
// Leaving things out must make the rest this many times as large.
constexpr double least_gain = 2;

struct Ball {
  glm::dvec3 center;
  double radius;
};

const glm::dvec3& farthest_corner(const PlacedPrimitive& primitive, const glm::dvec3& center) {
  return *std::ranges::max_element(primitive.corners, {},
                                   [&](const glm::dvec3& corner) { return dot(corner - center, corner - center); });
}

std::optional<Ball> find_bulk(std::span<const Instance> instances) {
  std::vector<PlacedPrimitive> sample = sample_primitives(instances, 384);
  std::erase_if(sample, [](const PlacedPrimitive& primitive) { return primitive.is_degenerate(); });
  // A depth camera writes each point that it missed as (0, 0, 0). However many there are, they show as one.
  const auto points = std::ranges::partition(
      sample, [](const PlacedPrimitive& primitive) { return primitive.kind != Primitive::points; });
  const auto place = [](const PlacedPrimitive& point) {
    return std::tuple(point.corners[0].x, point.corners[0].y, point.corners[0].z);
  };
  std::ranges::sort(points, {}, place);
  sample.erase(std::ranges::unique(points, {}, place).begin(), sample.end());

  const size_t few = std::max(sample.size() / 20, std::min<size_t>(8, sample.size() / 4));
  if (few == 0) return std::nullopt;
  std::vector<double> values(sample.size());
  const auto ranked = [&](size_t rank, const auto& value_of) {
    std::ranges::transform(sample, values.begin(), value_of);
    std::nth_element(values.data(), values.data() + rank, values.data() + values.size());
    return values[rank];
  };
  Ball bulk{};
  for (int axis = 0; axis < 3; ++axis) {
    bulk.center[axis] = ranked(sample.size() / 2, [axis](const PlacedPrimitive& primitive) {
      return (primitive.corners[0][axis] + primitive.corners[1][axis] + primitive.corners[2][axis]) / 3;
    });
  }
  bulk.radius = ranked(sample.size() - 1 - few, [&](const PlacedPrimitive& primitive) {
    return distance(farthest_corner(primitive, bulk.center), bulk.center);
  });
  return std::isnormal(bulk.radius) ? std::optional(bulk) : std::nullopt;
}

// No point of the box, placed by the transform, is farther from the centre.
double reach_of(const Box<float>& box, const glm::dmat4& transform, const glm::dvec3& center) {
  const glm::dvec3 half = (glm::dvec3(box.max) - glm::dvec3(box.min)) / 2.0;
  glm::dvec3 farthest = abs(transform_point(transform, box.center()) - center);
  for (int axis = 0; axis < 3; ++axis) farthest += abs(glm::dvec3(transform[axis])) * half[axis];
  return length(farthest);
}

// A primitive that reaches out of the bulk.
struct Distant {
  uint32_t instance, number;
  Primitive kind;
  bool is_degenerate;
  glm::dvec3 tip;  // Its farthest corner, from the bulk's centre.
  double reach, width;
};

std::vector<Distant> find_beyond(std::span<const Instance> instances, const Ball& ball) {
  std::vector<Distant> found;
  for (uint32_t i = 0; i < instances.size(); ++i) {
    const Instance& instance = instances[i];
    const Mesh& mesh = *instance.part->mesh;
    if (instance.part->is_stray || reach_of(mesh.bounds, instance.transform, ball.center) <= ball.radius) continue;
    const size_t in_cluster = Mesh::cluster_corners / static_cast<size_t>(mesh.primitive);
    for (size_t cluster = 0; cluster < mesh.clusters.size(); ++cluster) {
      if (reach_of(mesh.clusters[cluster], instance.transform, ball.center) <= ball.radius) continue;
      const size_t end = std::min((cluster + 1) * in_cluster, mesh.primitive_count());
      for (auto number = static_cast<uint32_t>(cluster * in_cluster); number < end; ++number) {
        const PlacedPrimitive primitive(instance, number);
        const glm::dvec3 tip = farthest_corner(primitive, ball.center) - ball.center;
        if (const double reach = length(tip); reach > ball.radius)
          found.push_back({i, number, primitive.kind, primitive.is_degenerate(), tip, reach, primitive.width()});
      }
    }
  }
  return found;
}

// Tells a piece of a real part from a scrap, by what lies near its tip. Tips are gathered in a grid.
class Neighbourhoods {
 public:
  Neighbourhoods(std::span<const Distant> all, double cell_size, size_t primitives_in_model)
      : cell_size_(cell_size), fewest_points_(std::max<size_t>(20, primitives_in_model / 1000)) {
    for (const Distant& distant : all) {
      if (distant.is_degenerate) continue;
      Group& group = cells_[floor(distant.tip / cell_size_)];
      ++(distant.kind == Primitive::points ? group.points : group.pieces);
      group.tips.add(distant.tip);
    }
  }

  bool is_in_real_part(const Distant& distant) const {
    // The smallest solid has four faces, and few vertices of a surface have more than twelve.
    constexpr size_t fewest_pieces = 4, most_in_spike = 12;
    // In a picture of everything, these are a plain patch and less than a pixel.
    const double wide = distant.reach / 15, unseen = distant.reach / 1000;
    if (distant.is_degenerate) return false;
    if (distant.width >= wide) return true;
    const Group group = around(distant.tip);
    if (group.tips.longest_side() == 0) return group.pieces > most_in_spike;
    return (group.pieces >= fewest_pieces || group.points >= fewest_points_) && group.tips.longest_side() >= unseen;
  }

 private:
  struct Group {
    size_t pieces = 0, points = 0;  // Pieces are triangles and lines.
    Box<double> tips;
  };
  struct CellHash {
    size_t operator()(const glm::dvec3& cell) const {
      const std::hash<double> hash;
      return (hash(cell.x) * 31 + hash(cell.y)) * 31 + hash(cell.z);
    }
  };

  Group around(const glm::dvec3& tip) const {
    const glm::dvec3 middle = floor(tip / cell_size_);
    Group sum;
    for (int i = 0; i < 27; ++i) {
      const auto found = cells_.find(middle + glm::dvec3(glm::ivec3(i % 3, i / 3 % 3, i / 9) - 1));
      if (found == cells_.end()) continue;
      sum.pieces += found->second.pieces;
      sum.points += found->second.points;
      sum.tips.add(found->second.tips);
    }
    return sum;
  }

  double cell_size_;
  size_t fewest_points_;
  std::unordered_map<glm::dvec3, Group, CellHash> cells_;
};

}  // namespace

Outliers find_outliers(std::span<const Instance> instances) {
  const std::optional<Ball> bulk = find_bulk(instances);
  if (!bulk) return {};
  double bound = 0;
  size_t primitives = 0;
  for (const Instance& instance : instances) {
    if (instance.part->is_stray) continue;
    bound = std::max(bound, reach_of(instance.part->mesh->bounds, instance.transform, bulk->center));
    primitives += instance.part->mesh->primitive_count();
  }
  double kept = margin * bulk->radius;
  if (bound <= least_gain * kept) return {};

  std::vector<Distant> distant = find_beyond(instances, {bulk->center, kept});
  if (distant.empty()) return {};
  const Neighbourhoods neighbourhoods(distant, bulk->radius, primitives);
  // A heap, since the first is nearly always real.
  std::ranges::make_heap(distant, {}, &Distant::reach);
  const double farthest = distant[0].reach;
  for (auto end = distant.end(); end != distant.begin();
       std::ranges::pop_heap(distant.begin(), end--, {}, &Distant::reach)) {
    if (!neighbourhoods.is_in_real_part(distant[0])) continue;
    kept = margin * distant[0].reach;
    break;
  }
  if (farthest <= least_gain * kept) return {};

  Outliers outliers;
  for (const Distant& one : distant) {
    if (one.reach > kept) outliers[one.instance].push_back(one.number);
  }
  for (auto& [instance, numbers] : outliers) std::ranges::sort(numbers);
  return outliers;
}

}  // namespace farframe
