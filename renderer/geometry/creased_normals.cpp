#include "renderer/geometry/creased_normals.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/parallel.h"
#include "base/simd/lanes.h"

namespace farframe {
namespace {

// Just under 30 degrees, so that the usual chamfers of 30 and 45 stay crisp.
constexpr float machined_cosine = 0.87f;
// 70 degrees: a coarse limb or ear is round, and the cut that a bust stands on is still crisp.
constexpr float sculpted_cosine = 0.34f;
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

  uint32_t add(const glm::vec3& point) {
    const uint64_t code = hash(point);
    uint32_t& slot = slots_[place(point, code)];
    if (slot != absent) return slot;
    filter_[code >> shift_ >> 2] |= filter_bits(code);
    points_.push_back(point);
    return slot = static_cast<uint32_t>(points_.size() - 1);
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

// A triangle at a scale where its area fits in a float.
struct Face {
  Face(const Mesh& mesh, size_t first, float scale) {
    const Lanes at[] = {load<Lanes>(&mesh.position_at(first)), load<Lanes>(&mesh.position_at(first + 1)),
                        load<Lanes>(&mesh.position_at(first + 2))};
    for (size_t i = 0; i < 3; ++i) edges[i] = only_xyz((at[(i + 1) % 3] - at[i])) * scale;
    normal = cross3(edges[0], edges[1]);
    area = std::sqrt(dot3(normal, normal));
    normal = area > 0 ? normal / area : Lanes{};
  }

  // Area keeps a large flat face flat beside a fillet. The angle, here in quarter turns and roughly, makes the result
  // the same whichever way quads were split.
  Lanes corner_weights() const {
    const Lanes cosines = -Lanes{dot3(edges[0], edges[2]), dot3(edges[1], edges[0]), dot3(edges[2], edges[1])};
    return area > 0 ? area * (1 - cosines / (max_lanes(cosines, -cosines) + area)) : Lanes{};
  }

  static Lanes only_xyz(Lanes lanes) { return Lanes(IntLanes(lanes) & IntLanes{-1, -1, -1, 0}); }

  Lanes edges[3], normal;
  float area;
};

// One triangle's corner at a point in the table.
struct IncidentCorner {
  glm::vec3 normal;
  float weight;
  uint32_t point;
};

// Each corner's point in the table, for runs of triangles. Vertices that are shared are looked up once.
class CornerPoints {
 public:
  // `wanted` has the points of the wanted corners, which may be all of them.
  CornerPoints(const Mesh& mesh, const PointTable& table, const Buffer<uint32_t>& wanted)
      : mesh_(mesh), table_(table), by_corner_(wanted.size() == mesh.corner_count() ? wanted.data() : nullptr) {
    if (by_corner_ || mesh.indices.size() <= mesh.positions.size()) return;
    by_vertex_.resize(mesh.positions.size());
    parallel_runs(by_vertex_.size(), 8192, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) by_vertex_[i] = table.find(mesh.positions[i]);
    });
  }

  uint32_t operator[](size_t corner) const {
    if (by_corner_) return by_corner_[corner];
    return by_vertex_.empty() ? table_.find(mesh_.position_at(corner)) : by_vertex_[mesh_.indices[corner]];
  }

 private:
  const Mesh& mesh_;
  const PointTable& table_;
  const uint32_t* by_corner_;
  Buffer<uint32_t> by_vertex_;
};

Buffer<IncidentCorner> find_incident_corners(const Mesh& mesh, const CornerPoints& corners, size_t begin, size_t end) {
  const float scale = 1 / mesh.bounds.longest_side();
  Buffer<IncidentCorner> room(3 * (end - begin) + 1);
  IncidentCorner* next = room.data();
  for (size_t first = begin * 3; first < end * 3; first += 3) {
    const uint32_t points[] = {corners[first], corners[first + 1], corners[first + 2]};
    if ((points[0] & points[1] & points[2]) == absent) continue;
    const Face face(mesh, first, scale);
    const Lanes weights = face.corner_weights();
    for (size_t i = 0; i < 3; ++i) {
      *next = {to_vector(face.normal), weights[i], points[i]};
      next += points[i] != absent;
    }
  }
  return {room.data(), next};
}

// The faces around one point, as arrays of their normals' x, y and z, and of their weights.
struct Fan {
  Lanes face(size_t i) const { return Lanes{parts[0][i], parts[1][i], parts[2][i], parts[3][i]}; }

  const float* parts[4];
  size_t size;
};

// Four faces at a time.
glm::vec3 blend(Lanes own, const Fan& around, float crease_cosine) {
  if (around.size > most_faces_at_a_point) return to_vector(own);
  // Only a face that is nearly opposite is taken to be wound the other way.
  const float flipped_cosine = -std::max(crease_cosine, machined_cosine);
  Lanes sum_x{}, sum_y{}, sum_z{};
  for (size_t i = 0; i < around.size; i += 4) {
    const IntLanes is_in = IntLanes{0, 1, 2, 3} < static_cast<int>(around.size - i);
    const auto part = [&](size_t which) { return Lanes(load<IntLanes>(around.parts[which] + i) & is_in); };
    const Lanes x = part(0), y = part(1), z = part(2), weight = part(3),
                agreement = x * own[0] + y * own[1] + z * own[2];
    const Lanes share =
        Lanes((IntLanes(weight) & (agreement > crease_cosine)) | (IntLanes(-weight) & (agreement < flipped_cosine)));
    sum_x += x * share, sum_y += y * share, sum_z += z * share;
  }
  const auto total = [](Lanes four) {
    return (four + shuffle<2, 3, 0, 1>(four))[0] + (four + shuffle<2, 3, 0, 1>(four))[1];
  };
  const Lanes sum{total(sum_x), total(sum_y), total(sum_z)};
  const float size = std::sqrt(dot3(sum, sum));
  return to_vector(size > 0 ? sum / size : own);
}

// The triangles that a mesh's kind is judged by, evenly spread over its area. There are none for a mesh so simple that
// it is a polyhedron, or so fine that the angle hardly shows.
std::vector<uint32_t> witnesses_of(const Mesh& mesh) {
  constexpr size_t count = 256, fewest_triangles = 64, most_triangles = 100'000;
  if (mesh.primitive_count() < fewest_triangles || mesh.primitive_count() > most_triangles) return {};
  const float scale = 1 / mesh.bounds.longest_side();
  Buffer<double> areas(mesh.primitive_count());
  double total = 0;
  for (size_t i = 0; i < areas.size(); ++i) areas[i] = total += Face(mesh, 3 * i, scale).area;
  std::vector<uint32_t> witnesses;
  for (size_t i = 0; i < count && std::isnormal(total); ++i) {
    const double share = (static_cast<double>(i) + 0.5) / count;
    witnesses.push_back(static_cast<uint32_t>(std::ranges::lower_bound(areas, share * total) - areas.begin()));
  }
  return witnesses;
}

// Tells a coarse sculpture from a machined part. Planes, cylinders and chamfers are cut into triangles that share their
// planes with a neighbour. A sculpture's triangles seldom do, and most of its vertices are blunt points.
class ShapeCensus {
 public:
  void add_corner(Lanes own, const Fan& around) {
    constexpr float same_plane = 0.99999f, slight_bend = 0.97f;
    size_t in_plane = 0;
    float least = 1;
    for (size_t i = 0; i < std::min(around.size, most_faces_at_a_point); ++i) {
      const float agreement = dot3(own, around.face(i));
      in_plane += std::abs(agreement) > same_plane;
      least = std::min(least, agreement < -machined_cosine ? -agreement : agreement);
    }
    ++corners_;
    flat_ += in_plane > 1 || around.size > most_faces_at_a_point;
    blunt_ += least < slight_bend && least > sculpted_cosine;
  }

  bool is_sculpted() const { return flat_ < 0.3 * corners_ && blunt_ > 0.3 * corners_; }

 private:
  int corners_ = 0, flat_ = 0, blunt_ = 0;
};

// Faces that meet at exactly the angle are smoothed, whatever the rounding.
float cosine_for(float degrees) {
  return degrees > 0 ? std::cos(glm::radians(std::min(degrees + 0.05f, 180.f))) : 2;
}

}  // namespace

CreasedNormals::CreasedNormals(const Mesh& mesh, std::optional<float> crease_angle)
    : mesh_(&mesh),
      crease_angle_(mesh.crease_angle ? mesh.crease_angle : crease_angle),
      wanted_(divide_up(mesh.primitive_count(), 64)) {}

void CreasedNormals::compute() {
  const std::vector<uint32_t> witnesses = crease_angle_ ? std::vector<uint32_t>() : witnesses_of(*mesh_);
  for (const uint32_t triangle : witnesses) want(triangle);
  wanted_before_.resize(wanted_.size());
  std::vector<uint32_t> triangles;
  for (size_t word = 0; word < wanted_.size(); ++word) {
    wanted_before_[word] = static_cast<uint32_t>(triangles.size());
    for (uint64_t bits = wanted_[word]; bits != 0; bits &= bits - 1)
      triangles.push_back(static_cast<uint32_t>(64 * word + std::countr_zero(bits)));
  }
  PointTable table(3 * triangles.size());
  Buffer<uint32_t> points(3 * triangles.size());
  for (size_t i = 0; i < points.size(); ++i)
    points[i] = table.add(mesh_->position_at(size_t{3} * triangles[i / 3] + i % 3));

  constexpr size_t run = 2048;
  const CornerPoints corners(*mesh_, table, points);
  std::vector<Buffer<IncidentCorner>> runs(divide_up(mesh_->primitive_count(), run));
  parallel_runs(mesh_->primitive_count(), run, [&](size_t begin, size_t end) {
    runs[begin / run] = find_incident_corners(*mesh_, corners, begin, end);
  });

  // A counting sort by point.
  std::vector<uint32_t> ends(table.size() + 2);
  for (const Buffer<IncidentCorner>& incident : runs) {
    for (const IncidentCorner& corner : incident) ++ends[corner.point + 2];
  }
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  const size_t room = ends.back() + 4;
  Buffer<float> sorted(4 * room);
  for (const Buffer<IncidentCorner>& incident : runs) {
    for (const IncidentCorner& corner : incident) {
      float* place = &sorted[ends[corner.point + 1]++];
      place[0] = corner.normal.x, place[room] = corner.normal.y, place[2 * room] = corner.normal.z,
      place[3 * room] = corner.weight;
    }
  }

  const auto fan_at = [&](size_t corner) {
    const float* first = &sorted[ends[points[corner]]];
    return Fan{{first, first + room, first + 2 * room, first + 3 * room},
               ends[points[corner] + 1] - ends[points[corner]]};
  };
  const float scale = 1 / mesh_->bounds.longest_side();
  ShapeCensus census;
  for (const uint32_t triangle : witnesses) {
    const Lanes own = Face(*mesh_, size_t{3} * triangle, scale).normal;
    const size_t first = 3 * (std::ranges::lower_bound(triangles, triangle) - triangles.begin());
    for (size_t corner = first; corner < first + 3; ++corner) census.add_corner(own, fan_at(corner));
  }
  const float crease_cosine = crease_angle_          ? cosine_for(*crease_angle_)
                              : census.is_sculpted() ? sculpted_cosine
                                                     : machined_cosine;

  normals_.resize(3 + points.size());
  std::fill_n(normals_.begin(), 3, glm::vec3(0));
  parallel_runs(triangles.size(), 512, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const Lanes own = Face(*mesh_, size_t{3} * triangles[i], scale).normal;
      for (size_t corner = 3 * i; corner < 3 * i + 3; ++corner)
        normals_[3 + corner] = blend(own, fan_at(corner), crease_cosine);
    }
  });
}

Buffer<glm::vec3> creased_normals(const Mesh& mesh, std::optional<float> crease_angle) {
  CreasedNormals normals(mesh, crease_angle);
  for (uint32_t triangle = 0; triangle < mesh.primitive_count(); ++triangle) normals.want(triangle);
  normals.compute();
  return {normals.normals() + 3, normals.normals() + 3 + mesh.corner_count()};
}

}  // namespace farframe
