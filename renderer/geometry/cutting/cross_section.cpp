#include "renderer/geometry/cutting/cross_section.h"

#include <algorithm>
#include <map>

#include "renderer/geometry/cutting/crossing.h"
#include "renderer/geometry/cutting/loops.h"

namespace farframe {
namespace {

// Calls `use` with the mesh, the first corner and the heights of the corners, for each triangle in the clusters
// that come within `tolerance` of the plane.
template <class Use>
void for_triangles_near(std::span<const SolidPiece> solid, const glm::dvec4& plane, double tolerance, const Use& use) {
  for (uint32_t index = 0; index < solid.size(); ++index) {
    const Mesh& mesh = *solid[index].mesh;
    const glm::dvec3 offset = mesh.origin - solid[0].mesh->origin, normal = plane;
    const glm::dvec4 own_plane(normal, plane.w + dot(normal, offset));
    const auto is_near = [&](const Box<float>& box) {
      const glm::dvec2 heights = heights_over(own_plane, box);
      // A box's heights round otherwise than its corners' do.
      const double reach = tolerance + 1e-12 * (std::abs(own_plane.w) + heights.y - heights.x);
      return heights.x <= reach && heights.y >= -reach;
    };
    if (!is_near(mesh.bounds)) continue;
    for (size_t cluster = 0; cluster < mesh.clusters.size(); ++cluster) {
      if (!is_near(mesh.clusters[cluster])) continue;
      const size_t end = std::min(mesh.corner_count(), (cluster + 1) * Mesh::cluster_corners);
      for (size_t first = cluster * Mesh::cluster_corners; first < end; first += 3) {
        const auto height = [&](size_t i) {
          return dot(normal, glm::dvec3(mesh.position_at(first + i))) + own_plane.w;
        };
        use(index, first, std::array{height(0), height(1), height(2)});
      }
    }
  }
}

// Its axes are askew, so that the straight sides of a machined part are not level: see Filling::outline.
glm::dmat4 placement_on(const glm::dvec4& plane, const glm::dvec3& near) {
  const double size = length(glm::dvec3(plane));
  const glm::dvec3 normal = glm::dvec3(plane) / size;
  const glm::dvec3 askew = std::abs(normal.x) < 0.7 ? glm::dvec3(0.93, 0.31, 0.19) : glm::dvec3(0.13, 0.87, 0.41);
  const glm::dvec3 right = normalize(cross(askew, normal));
  return {
      {right, 0}, {cross(normal, right), 0}, {normal, 0}, {near - normal * (dot(normal, near) + plane.w / size), 1}};
}

class Capper {
 public:
  Capper(std::span<const SolidPiece> solid, const Closure& closure) : solid_(solid), closure_(closure) {}

  CrossSection cut(const glm::dvec4& plane) {
    CrossSection section{placement_on(plane, solid_[0].mesh->bounds.center())};
    slice(plane, section.placement);
    loops_ = join_loops(segments_);
    for (const auto& [look, loops] : sort_by_look()) {
      std::optional<Cap> cap = make_cap(look.first, loops);
      section.is_tangled |= !cap;
      if (cap && cap->surface->primitive_count() > 0) section.caps.push_back(std::move(*cap));
    }
    return section;
  }

 private:
  // A mesh, and roughly the colour of its vertices.
  using Look = std::pair<uint32_t, int>;
  // A place on the edge between two of a mesh's vertices.
  struct EdgePlace {
    RimSample sample() const {
      const auto blend = [&](const auto& values, auto none) {
        return values.empty() ? none : mix(values[from], values[to], share);
      };
      return {blend(mesh->colors, Color(1)), {blend(mesh->uvs[0], glm::vec2(0)), blend(mesh->uvs[1], glm::vec2(0))}};
    }

    const Mesh* mesh;
    uint32_t from, to;
    float share;
  };

  void slice(const glm::dvec4& plane, const glm::dmat4& placement) {
    const glm::dvec3 right = placement[0], up = placement[1], origin = placement[3];
    for_triangles_near(solid_, plane, 0, [&](uint32_t index, size_t first, const std::array<double, 3>& heights) {
      const auto ends = cross_triangle(heights);
      if (!ends || !closure_.holds(solid_[index].source, first / 3)) return;
      const Mesh& mesh = *solid_[index].mesh;
      const auto place = [&](const EdgeCrossing& end) {
        const glm::dvec3 point =
            end.between<glm::dvec3>(mesh.position_at(first + end.below), mesh.position_at(first + end.above)) +
            (mesh.origin - solid_[0].mesh->origin - origin);
        return glm::dvec2(dot(point, right), dot(point, up));
      };
      const auto& [start, end] = *ends;
      const Segment segment{place(start), place(end), solid_[index].source};
      if (segment.from == segment.to || !is_finite(segment.from + segment.to)) return;
      segments_.push_back(segment);
      starts_.push_back({&mesh, mesh.vertex_at(first + start.below), mesh.vertex_at(first + start.above),
                         static_cast<float>(start.share)});
    });
  }

  // A loop that runs over several meshes goes to the largest, so that its colour holds while the plane moves.
  Look look_of(const Loop& loop) const {
    const auto area_at = [&](uint32_t segment) { return closure_.areas[segments_[segment].layer]; };
    const uint32_t chosen = std::ranges::max(loop.segments, {}, area_at), index = segments_[chosen].layer;
    if (starts_[chosen].mesh->colors.empty()) return {index, 0};
    const Loop* const alone = &loop;
    const std::vector<RimSample> rim = spread_around(index, {&alone, 1});
    Color sum(0);
    for (const RimSample& sample : rim) sum += sample.color;
    const glm::ivec3 shades = sqrt(clamp(sum / static_cast<float>(rim.size()), 0.f, 1.f)) * 15.f + 0.5f;
    return {index, shades.r << 8 | shades.g << 4 | shades.b};
  }

  // A hole goes with the smallest loop around it, whatever its own walls look like. The largest loop is no hole, which
  // tells which way those run.
  std::map<Look, std::vector<const Loop*>> sort_by_look() {
    std::ranges::stable_sort(loops_, std::greater(), [](const Loop& loop) { return std::abs(loop.area); });
    std::vector<Look> looks;
    for (const Loop& loop : loops_) looks.push_back(look_of(loop));
    const bool are_alike = std::ranges::adjacent_find(looks, std::not_equal_to()) == looks.end();
    std::map<Look, std::vector<const Loop*>> sorted;
    for (size_t i = 0; i < loops_.size(); ++i) {
      const bool may_be_hole = loops_[i].area * loops_[0].area < 0 || loops_[i].is_mixed;
      for (size_t larger = are_alike || !may_be_hole ? 0 : i; larger-- > 0 && --steps_left_ > 0;) {
        if (!loops_[larger].surrounds(loops_[i].corners[0])) continue;
        looks[i] = looks[larger];
        break;
      }
      sorted[looks[i]].push_back(&loops_[i]);
    }
    return sorted;
  }

  std::vector<RimSample> spread_around(uint32_t source, std::span<const Loop* const> loops) const {
    constexpr int count = 64;
    std::vector<std::pair<double, uint32_t>> reached;  // The length up to the end of each segment.
    double length = 0;
    for (const Loop* loop : loops) {
      for (const uint32_t i : loop->segments) {
        if (segments_[i].layer == source)
          reached.emplace_back(length += distance(segments_[i].from, segments_[i].to), i);
      }
    }
    std::vector<RimSample> places;
    for (int i = 0; i < count; ++i)
      places.push_back(
          starts_[std::ranges::lower_bound(reached, std::pair(length * (i + 0.5) / count, 0u))->second].sample());
    return places;
  }

  std::optional<Cap> make_cap(uint32_t index, std::span<const Loop* const> loops) {
    Cap cap{.source = index};
    const Mesh& own = *std::ranges::lower_bound(solid_, index, {}, &SolidPiece::source)->mesh;
    if (!own.colors.empty() || !own.uvs[0].empty() || !own.uvs[1].empty()) cap.rim = spread_around(index, loops);
    for (const Loop* loop : loops) {
      cap.rule.is_even_odd |= loop->is_mixed;
      for (size_t i = 0, before = loop->corners.size() - 1; i < loop->corners.size(); before = i++)
        cap.loops.push_back({loop->corners[before], loop->corners[i]});
    }
    std::optional<Filling> filling = fill_outlines(cap.loops, cap.rule, steps_left_);
    if (!filling) return std::nullopt;
    Mesh mesh{.smooth_by_angle = false, .is_drawn_as_given = true};
    if (!filling->triangles.empty()) {
      for (const glm::dvec2& point : filling->points) mesh.positions.emplace_back(point, 0);
      mesh.indices = std::move(filling->triangles);
      mesh.edges = std::move(filling->outline);
    }
    Warnings ignored;
    cap.surface = finish_mesh(std::move(mesh), ignored);
    return cap;
  }

  std::span<const SolidPiece> solid_;
  const Closure& closure_;
  std::vector<Segment> segments_;  // Each one's layer is its source.
  std::vector<EdgePlace> starts_;
  std::vector<Loop> loops_;
  int64_t steps_left_ = 400'000'000;
};

}  // namespace

CrossSection cut_solid(std::span<const SolidPiece> solid, const Closure& closure, const glm::dvec4& plane) {
  return Capper(solid, closure).cut(plane);
}

bool has_face_on(std::span<const SolidPiece> solid, const glm::dvec4& plane, double tolerance) {
  bool is_found = false;
  for_triangles_near(
      solid, plane, tolerance, [&](uint32_t /*mesh*/, size_t /*first*/, const std::array<double, 3>& heights) {
        is_found |= std::max({std::abs(heights[0]), std::abs(heights[1]), std::abs(heights[2])}) <= tolerance;
      });
  return is_found;
}

MeshPtr rule_lines(const Cap& cap, const glm::dvec3& ruler, double first, double last) {
  struct Meeting {
    double line, along;
    glm::vec2 place;
    int sign;
  };
  std::vector<Meeting> meetings;
  for (const auto& [from, to, layer] : cap.loops) {
    const double start = dot(ruler, {from, 1}), end = dot(ruler, {to, 1});
    const double low = std::max(first, std::ceil(std::min(start, end))),
                 high = std::min(last, std::ceil(std::max(start, end)) - 1);
    for (int i = 0; i <= high - low; ++i) {
      const glm::dvec2 place = mix(from, to, (low + i - start) / (end - start));
      meetings.push_back({low + i, place.x * ruler.y - place.y * ruler.x, place, start < end ? 1 : -1});
    }
  }
  std::ranges::sort(meetings, {}, [](const Meeting& meeting) { return std::pair(meeting.line, meeting.along); });
  Mesh lines{.primitive = Primitive::lines, .is_drawn_as_given = true};
  FillRule::Windings windings{};
  for (const Meeting& meeting : meetings) {
    const bool was_filled = cap.rule.fills(windings);
    windings[0] += meeting.sign;
    if (was_filled != cap.rule.fills(windings)) lines.positions.emplace_back(meeting.place, 0);
  }
  Warnings ignored;
  return lines.positions.empty() ? nullptr : finish_mesh(std::move(lines), ignored);
}

}  // namespace farframe
