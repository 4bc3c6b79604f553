#include "server/worker/pick/snap.h"

#include <algorithm>
#include <deque>

#include "server/worker/pick/cut_edges.h"

namespace farframe {
namespace {

// A place to snap to.
struct Candidate {
  const Instance* instance;
  const EdgeGraph* graph;
  EdgeGraph::Edge edge;  // Unused for a corner.
  bool is_corner;
  glm::dvec3 point;  // In its mesh.
  glm::dvec3 seen;   // In view space.
  double away;       // From the pointer, in pixels.
};

// Finds the corners and edges that pass near the pointer, and then the nearest of them that nothing hides. The depths
// round the pointer rule out most that are hidden. The renderer is asked about each of the others in turn, with a
// picture of one tiny pixel, so whatever hides things in a picture hides them here.
class Snapper {
 public:
  Snapper(Renderer& renderer, const Shot& shot, const SurfaceMaps& maps)
      : renderer_(renderer), view_(shot.view), maps_(maps), probe_(shot) {
    std::erase_if(probe_.instances,
                  [&](const Instance& instance) { return instance.part->is_highlight || !may_be_near(instance); });
  }

  std::optional<Snap> find(EdgeGraphs& graphs) {
    for (const Instance& instance : probe_.instances) {
      const MeshPtr& mesh = instance.part->mesh;
      if (mesh->primitive == Primitive::points || !mesh->beads.empty()) continue;
      const EdgeGraph& whole = graphs.find_or_make(mesh, [&] { return EdgeGraph(*mesh); });
      std::optional<EdgeGraph> cut = cut_edges(instance, whole, probe_.scene.sections);
      add_edges(instance, cut ? cut_graphs_.emplace_back(std::move(*cut)) : whole);
    }
    const Candidate* best = choose(corners_);
    if (!best) best = choose(edge_points_);
    if (!best) return std::nullopt;
    const glm::dvec3 point = best->is_corner ? best->point : on_true_curve(*best);
    return Snap{best->instance->id, transform_point(best->instance->transform, point), best->is_corner};
  }

 private:
  double divisor(const glm::dvec3& seen) const { return view_.perspective ? -seen.z : 1; }
  glm::dvec2 pixel_of(const glm::dvec3& seen) const {
    return glm::dvec2(view_.center) + glm::dvec2(view_.focal) * glm::dvec2(seen) / divisor(seen);
  }
  glm::dvec2 pointer() const { return glm::dvec2(view_.width, view_.height) / 2.0; }
  double pixel_size(const glm::dvec3& seen) const { return divisor(seen) / view_.focal.x; }
  glm::dmat4 to_view(const Instance& instance) const { return view_.from_world * instance.transform; }

  bool may_be_near(const Instance& instance) const {
    const Box<float>& bounds = instance.part->mesh->bounds;
    const glm::dmat4 matrix = to_view(instance);
    Box<double> shown;
    for (int corner = 0; corner < 8; ++corner) {
      const glm::dvec3 seen =
          transform_point(matrix, mix(bounds.min, bounds.max, glm::bvec3(corner & 1, corner & 2, corner & 4)));
      if (divisor(seen) <= 0) return true;
      shown.add({pixel_of(seen), 0});
    }
    return distance(clamp(pointer(), glm::dvec2(shown.min), glm::dvec2(shown.max)), pointer()) <= snap_radius;
  }

  // Whether some pixel beside the point shows nothing that lies well in front of it.
  bool may_show(const glm::dvec3& seen) const {
    const glm::ivec2 pixel = floor(pixel_of(seen));
    const double depth = (-seen.z - 4 * pixel_size(seen)) * view_.unit;
    for (int y = std::max(0, pixel.y - 1); y < std::min(maps_.height, pixel.y + 2); ++y) {
      for (int x = std::max(0, pixel.x - 1); x < std::min(maps_.width, pixel.x + 2); ++x) {
        const size_t at = static_cast<size_t>(y) * maps_.width + x;
        if (!maps_.is_hit[at] || maps_.depths[at] > depth) return true;
      }
    }
    return false;
  }

  bool shows(const glm::dvec3& seen) {
    constexpr double magnification = 64;
    if (--probes_left_ < 0) return false;
    probe_.view = view_.cropped(0, 0, 1, 1);
    probe_.view.focal *= magnification;
    probe_.view.center = 0.5 - glm::dvec2(probe_.view.focal) * glm::dvec2(seen) / divisor(seen);
    Warnings ignored;
    const SurfaceMaps hit = renderer_.measure(probe_, false, ignored);
    return !hit.is_hit[0] || hit.depths[0] > (-seen.z - pixel_size(seen) / 2) * view_.unit;
  }

  // Sets where it is seen, and returns whether that is within reach.
  bool place(Candidate& candidate, const glm::dvec3& point) const {
    candidate.point = point;
    candidate.seen = transform_point(to_view(*candidate.instance), point);
    candidate.away = distance(pixel_of(candidate.seen), pointer());
    const double depth = -candidate.seen.z;
    return depth >= view_.near && depth <= view_.far && candidate.away <= snap_radius && may_show(candidate.seen);
  }

  // How far along the segment it passes nearest to the pointer, if that is within reach.
  std::optional<double> nearest_share(const glm::dvec3& start, const glm::dvec3& end) const {
    const double start_gap = -start.z - view_.near, end_gap = -end.z - view_.near;
    if (start_gap <= 0 && end_gap <= 0) return std::nullopt;
    const double crossing = start_gap / (start_gap - end_gap);
    const double first = start_gap < 0 ? crossing : 0, last = end_gap < 0 ? crossing : 1;
    const glm::dvec3 a = mix(start, end, first), b = mix(start, end, last);
    const glm::dvec2 from = pixel_of(a), along = pixel_of(b) - from;
    const double share = std::clamp(dot(pointer() - from, along) / std::max(dot(along, along), 1e-30), 0.0, 1.0);
    if (!(distance(from + share * along, pointer()) <= snap_radius)) return std::nullopt;
    // Perspective crowds the far end.
    return std::lerp(first, last, share * divisor(a) / std::lerp(divisor(b), divisor(a), share));
  }

  void add_edges(const Instance& instance, const EdgeGraph& graph) {
    const glm::dmat4 matrix = to_view(instance);
    for (const EdgeGraph::Edge& edge : graph.edges()) {
      const glm::dvec3 start = graph.point(edge[0]), end = graph.point(edge[1]);
      const auto share = nearest_share(transform_point(matrix, start), transform_point(matrix, end));
      if (!share) continue;
      Candidate candidate{&instance, &graph, edge, false};
      if (place(candidate, mix(start, end, *share))) edge_points_.push_back(candidate);
      candidate.is_corner = true;
      for (const uint32_t point : edge) {
        if (place(candidate, graph.point(point)) && graph.is_corner(point)) corners_.push_back(candidate);
      }
    }
  }

  // Seen along a hole, its two rims lie close together. So one that is well in front wins, if it is almost as near.
  const Candidate* choose(std::vector<Candidate>& candidates) {
    constexpr double almost = 3, well_in_front = 2 * snap_radius;
    constexpr int most_probes = 32;
    std::ranges::sort(candidates, {}, [](const Candidate& one) { return std::pair(one.away, -one.seen.z); });
    const auto repeats = std::ranges::unique(candidates, {}, &Candidate::seen);
    candidates.erase(repeats.begin(), repeats.end());
    probes_left_ = most_probes;
    auto next = std::ranges::find_if(candidates, [&](const Candidate& one) { return shows(one.seen); });
    if (next == candidates.end()) return nullptr;
    const Candidate* best = &*next;
    for (const double reach = best->away + almost; next != candidates.end() && next->away <= reach; ++next) {
      // Of two on one line of sight, any lead will do.
      const bool is_in_line = distance(pixel_of(next->seen), pixel_of(best->seen)) < 0.1;
      const double lead = (next->seen.z - best->seen.z) / pixel_size(best->seen);
      if (lead > (is_in_line ? 0 : well_in_front) && shows(next->seen)) best = &*next;
    }
    return best;
  }

  // A curve's vertices lie on it, and the chords between them cut inside.
  glm::dvec3 on_true_curve(const Candidate& found) {
    std::vector<Candidate> bends;
    for (const uint32_t end : found.graph->straight_run(found.edge)) {
      if (Candidate bend = found; place(bend, found.graph->point(end))) bends.push_back(bend);
    }
    if (const Candidate* bend = choose(bends)) return bend->point;
    return found.graph->on_circle(found.edge, found.point).value_or(found.point);
  }

  Renderer& renderer_;
  const View& view_;
  const SurfaceMaps& maps_;
  Shot probe_;  // With only the instances that come near the pointer.
  int probes_left_ = 0;
  std::deque<EdgeGraph> cut_graphs_;
  std::vector<Candidate> corners_, edge_points_;
};

}  // namespace

std::optional<Snap> snap(Renderer& renderer, const Shot& shot, const SurfaceMaps& maps, EdgeGraphs& graphs) {
  return Snapper(renderer, shot, maps).find(graphs);
}

}  // namespace farframe
