#include "renderer/geometry/measure/volume.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/parallel.h"

// Each shell's own volume is exact, by the divergence theorem. How the shells lie in one another is found by a grid of
// parallel rays. Along a ray, the winding number rises where it enters a shell and falls where it leaves:
//
//               solid            cavity           two solids that overlap
//     ray  ---[--------------]-----------[-----]-----[---------[=====]---------]--->
//     winding 0       1               0     1     0       1       2       1      0
//
// A shell that is mostly entered from a winding of the other sign is a cavity. Stretches with a winding above 1 or
// below 0 were counted too often, and their sum is taken off. Only that correction is an estimate.
namespace farframe {
namespace {

using Triangle = std::array<glm::dvec3, 3>;

// About the mesh's middle, and wound as its shell is.
Triangle triangle_of(const Mesh& mesh, const Shells& shells, size_t number) {
  const glm::dvec3 middle = mesh.bounds.center();
  const auto corner = [&](size_t i) { return glm::dvec3(mesh.position_at(3 * number + i)) - middle; };
  const bool is_reversed = shells.is_reversed[number];
  return {corner(0), corner(is_reversed ? 2 : 1), corner(is_reversed ? 1 : 2)};
}

std::vector<double> signed_volumes(const Mesh& mesh, const Shells& shells) {
  std::vector<double> volumes(shells.count);
  for (size_t i = 0; i < mesh.primitive_count(); ++i) {
    const auto [a, b, c] = triangle_of(mesh, shells, i);
    volumes[shells.of_triangle[i]] += dot(a, cross(b, c)) / 6;
  }
  return volumes;
}

struct Crossing {
  uint32_t ray;
  uint32_t shell;
  double depth;
  int step;  // 1 where it meets a face's front, and -1 at a back.
};

class RayGrid {
 public:
  RayGrid(const Mesh& mesh, const Shells& shells) : mesh_(mesh), shells_(shells) {
    // The box is scaled to a cube, so that a thin model gets its share of rays. They then run askew, so that none
    // follows a face or an edge of a part that is square to the axes.
    const glm::dvec3 size = max(glm::dvec3(mesh.bounds.size()), 1e-6 * mesh.bounds.longest_side());
    const glm::dmat3 to_unit_ball(rotation_matrix({0.31, 0.43, 0.19, 0.83}) * scale_matrix(2 / std::sqrt(3.0) / size));
    side_ = side_for(to_unit_ball);
    to_grid_ = glm::dmat3(scale_matrix({side_ / 2.0, side_ / 2.0, 1})) * to_unit_ball;
  }

  // What one ray stands for over a unit of its depth.
  double volume_per_depth() const { return 1 / determinant(to_grid_); }

  // In order along each ray.
  std::vector<Crossing> crossings() const {
    constexpr size_t run = 1 << 14;
    std::vector<std::vector<Crossing>> found(divide_up(mesh_.primitive_count(), run));
    parallel_runs(mesh_.primitive_count(), run, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) cross_triangle(i, found[begin / run]);
    });
    std::vector<Crossing> all;
    for (const std::vector<Crossing>& some : found) all.insert(all.end(), some.begin(), some.end());
    std::ranges::sort(all, {}, [](const Crossing& at) { return std::tuple(at.ray, at.depth, at.shell, at.step); });
    return all;
  }

 private:
  // Fewer rays where each has many surfaces to cross. A model of many small parts has many nodes to measure, too.
  int side_for(const glm::dmat3& to_unit_ball) const {
    constexpr double most_crossings = 400'000, ball_square = 4;
    double shadows = 0;
    for (size_t i = 0; i < mesh_.primitive_count(); ++i) {
      const auto [a, b, c] = triangle_of(mesh_, shells_, i);
      shadows += std::abs(cross(to_unit_ball * (b - a), to_unit_ball * (c - a)).z) / 2;
    }
    const double crossings = std::min(most_crossings, 200.0 * static_cast<double>(mesh_.primitive_count()));
    return static_cast<int>(std::clamp(std::sqrt(crossings * ball_square / (shadows + 1e-9)), 8.0, 256.0));
  }

  // A ray runs through each whole x and y. Two triangles work out the same x for the edge that they share, so that one
  // of them gets each ray.
  void cross_triangle(size_t number, std::vector<Crossing>& crossings) const {
    Triangle corners = triangle_of(mesh_, shells_, number);
    for (glm::dvec3& corner : corners)
      corner = to_grid_ * corner + glm::dvec3(0.5 * side_ + 1.37, 0.5 * side_ + 1.61, 0);
    const int step = cross(corners[1] - corners[0], corners[2] - corners[0]).z < 0 ? 1 : -1;
    std::ranges::sort(corners, {}, [](const glm::dvec3& corner) { return corner.y; });
    const auto& [top, middle, bottom] = corners;
    for (int y = static_cast<int>(std::ceil(top.y)); y < bottom.y; ++y) {
      const auto along = [&](const glm::dvec3& from, const glm::dvec3& to) {
        return mix(from, to, (y - from.y) / (to.y - from.y));
      };
      glm::dvec3 left = along(top, bottom), right = y < middle.y ? along(top, middle) : along(middle, bottom);
      if (left.x > right.x) std::swap(left, right);
      for (int x = static_cast<int>(std::ceil(left.x)); x < right.x; ++x) {
        crossings.push_back({static_cast<uint32_t>(y * (side_ + 4) + x), shells_.of_triangle[number],
                             std::lerp(left.z, right.z, (x - left.x) / (right.x - left.x)), step});
      }
    }
  }

  const Mesh& mesh_;
  const Shells& shells_;
  int side_;
  glm::dmat3 to_grid_;
};

int sign_of(double volume) {
  return volume < 0 ? -1 : 1;
}

// For each shell, 1 if it counts as it is wound, or -1 if it must be turned inside out first.
std::vector<int> corrections(std::span<const Crossing> crossings, std::span<const double> volumes) {
  std::vector<int> cavity_votes(volumes.size()), is_met(volumes.size());
  int winding = 0;
  for (size_t i = 0; i < crossings.size(); winding += crossings[i++].step) {
    const auto& [ray, shell, depth, step] = crossings[i];
    if (i > 0 && crossings[i - 1].ray != ray) winding = 0;
    is_met[shell] = 1;
    if (step == sign_of(volumes[shell])) cavity_votes[shell] += winding * step < 0 ? 1 : -1;
  }
  // One that is too small for any ray to meet is taken to be wound as it should be, beside the largest.
  const int usual = sign_of(*std::ranges::max_element(volumes, {}, [](double volume) { return std::abs(volume); }));
  std::vector<int> signs(volumes.size());
  for (size_t i = 0; i < signs.size(); ++i)
    signs[i] = is_met[i] == 0 ? usual : cavity_votes[i] > 0 ? -sign_of(volumes[i]) : sign_of(volumes[i]);
  return signs;
}

}  // namespace

double enclosed_volume(const Mesh& mesh, const Shells& shells) {
  const std::vector<double> volumes = signed_volumes(mesh, shells);
  if (volumes.size() == 1) return std::abs(volumes[0]);
  const RayGrid grid(mesh, shells);
  const std::vector<Crossing> crossings = grid.crossings();
  const std::vector<int> signs = corrections(crossings, volumes);
  const double sum = std::inner_product(volumes.begin(), volumes.end(), signs.begin(), 0.0);
  double excess = 0;
  int winding = 0;
  for (size_t i = 1; i < crossings.size(); ++i) {
    const Crossing &from = crossings[i - 1], &to = crossings[i];
    winding = from.ray == to.ray ? winding + from.step * signs[from.shell] : 0;
    excess += (winding - std::clamp(winding, 0, 1)) * (to.depth - from.depth) * grid.volume_per_depth();
  }
  // Faces that touch overlap by their rounding.
  return std::abs(excess) > 1e-5 * sum ? sum - excess : sum;
}

}  // namespace farframe
