#include "renderer/scene/creased_normals.h"

#include <cmath>

#include "renderer/scene/parallel.h"

namespace farframe {
namespace {

// Just under 30 degrees, so that the usual chamfers of 30 and 45 stay crisp.
constexpr float crease_cosine = 0.87f;
// More faces than this meet at a cone's tip or a fan's hub, where each is best left its own normal.
constexpr size_t most_faces_at_a_point = 128;
constexpr uint32_t absent = UINT32_MAX;

// Numbers distinct positions.
class PointTable {
 public:
  explicit PointTable(size_t most)
      : slots_(std::bit_ceil(most + 1), absent),
        filter_(slots_.size() / 4 + 1),
        shift_(64 - std::countr_zero(slots_.size())) {
    points_.reserve(most);
  }

  void add(const glm::vec3& point) {
    const uint64_t code = hash(point);
    uint32_t& slot = slots_[place(point, code)];
    if (slot != absent) return;
    slot = static_cast<uint32_t>(points_.size());
    points_.push_back(point);
    filter_[code >> shift_ >> 2] |= filter_bits(code);
  }

  uint32_t find(const glm::vec3& point) const {
    const uint64_t code = hash(point);
    // Most of a large mesh's corners miss. The filter says so without a branch that is hard to predict.
    if ((~filter_[code >> shift_ >> 2] & filter_bits(code)) != 0) return absent;
    return slots_[place(point, code)];
  }

  size_t size() const { return points_.size(); }

 private:
  static uint64_t hash(const glm::vec3& point) {
    // Adding zero turns -0 into 0.
    const auto bits = [&](int axis) { return uint64_t{std::bit_cast<uint32_t>(point[axis] + 0.f)}; };
    const uint64_t mixed = bits(0) * 0x9e3779b97f4a7c15 + bits(1) * 0xc2b2ae3d27d4eb4f + bits(2) * 0x165667b19e3779f9;
    return (mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15;
  }
  static uint32_t filter_bits(uint64_t code) { return 1u << (code >> 20 & 31) | 1u << (code >> 25 & 31); }

  size_t place(const glm::vec3& point, uint64_t code) const {
    size_t at = code >> shift_;
    while (slots_[at] != absent && points_[slots_[at]] != point) at = (at + 1) & (slots_.size() - 1);
    return at;
  }

  std::vector<uint32_t> slots_;
  std::vector<uint32_t> filter_;
  int shift_;
  Buffer<glm::vec3> points_;
};

// One triangle's corner at a point in the table.
struct Touch {
  glm::vec3 normal;
  float weight;
  uint32_t point;
  uint32_t corner;
};

void find_touches(const Mesh& mesh, const PointTable& table, size_t begin, size_t end, Buffer<Touch>& touches) {
  const float scale = 1 / mesh.bounds.longest_side();
  for (size_t first = begin * 3; first < end * 3; first += 3) {
    const glm::vec3 at[] = {mesh.position_at(first), mesh.position_at(first + 1), mesh.position_at(first + 2)};
    const uint32_t points[] = {table.find(at[0]), table.find(at[1]), table.find(at[2])};
    if ((points[0] & points[1] & points[2]) == absent) continue;
    const glm::vec3 edges[] = {(at[1] - at[0]) * scale, (at[2] - at[1]) * scale, (at[0] - at[2]) * scale};
    const glm::vec3 normal = cross(edges[0], edges[1]);
    const float area = length(normal);
    for (uint32_t i = 0; i < 3; ++i) {
      if (points[i] == absent) continue;
      // Area keeps a large flat face flat beside a fillet. The angle, here in quarter turns and roughly, makes the
      // result the same whichever way quads were split.
      const float cosine = -dot(edges[i], edges[(i + 2) % 3]), angle = 1 - cosine / (std::abs(cosine) + area);
      touches.push_back({area > 0 ? normal * (1 / area) : glm::vec3(0), area > 0 ? area * angle : 0, points[i],
                         static_cast<uint32_t>(first + i)});
    }
  }
}

glm::vec3 blend(const Touch& own, std::span<const Touch* const> around) {
  if (around.size() > most_faces_at_a_point) return own.normal;
  glm::vec3 sum(0);
  for (const Touch* other : around) {
    const float agreement = dot(own.normal, other->normal);
    sum += other->normal * (std::abs(agreement) > crease_cosine ? std::copysign(other->weight, agreement) : 0);
  }
  const float size = length(sum);
  return size > 0 ? sum * (1 / size) : own.normal;
}

}  // namespace

CreasedNormals::CreasedNormals(const Mesh& mesh) : mesh_(&mesh), wanted_(divide_up(mesh.primitive_count(), 64)) {}

void CreasedNormals::compute() {
  wanted_before_.resize(wanted_.size());
  size_t count = 0;
  for (size_t word = 0; word < wanted_.size(); ++word) {
    wanted_before_[word] = static_cast<uint32_t>(count);
    count += std::popcount(wanted_[word]);
  }
  if (count == 0) return;

  PointTable table(3 * count);
  for (size_t word = 0; word < wanted_.size(); ++word) {
    for (uint64_t bits = wanted_[word]; bits != 0; bits &= bits - 1) {
      const size_t first = 3 * (64 * word + std::countr_zero(bits));
      for (size_t corner = first; corner < first + 3; ++corner) table.add(mesh_->position_at(corner));
    }
  }

  constexpr size_t run = 2048;
  std::vector<Buffer<Touch>> runs(divide_up(mesh_->primitive_count(), run));
  parallel_runs(mesh_->primitive_count(), run,
                [&](size_t begin, size_t end) { find_touches(*mesh_, table, begin, end, runs[begin / run]); });

  // A counting sort by point.
  std::vector<uint32_t> ends(table.size() + 1);
  for (const Buffer<Touch>& touches : runs) {
    for (const Touch& touch : touches) ++ends[touch.point + 1];
  }
  for (size_t point = 1; point < ends.size(); ++point) ends[point] += ends[point - 1];
  Buffer<const Touch*> sorted(ends.back());
  for (const Buffer<Touch>& touches : runs) {
    for (const Touch& touch : touches) sorted[ends[touch.point]++] = &touch;
  }

  normals_.resize(3 * count);
  parallel_runs(table.size(), 1024, [&](size_t begin, size_t end) {
    for (size_t point = begin; point < end; ++point) {
      const std::span around(sorted.data() + (point == 0 ? 0 : ends[point - 1]), sorted.data() + ends[point]);
      for (const Touch* touch : around) {
        const uint32_t triangle = touch->corner / 3;
        if (find(triangle)) normals_[3 * rank(triangle) + touch->corner % 3] = blend(*touch, around);
      }
    }
  });
}

}  // namespace farframe
