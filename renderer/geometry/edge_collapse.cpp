// A collapse moves a vertex onto a neighbour, and the triangles between the two vanish.
//
//      a-------b          a-------b       Here a vertex is a place. A wedge is one set of attributes at a vertex, so a
//     / \     / \        / \     /        vertex on a seam has one for each side. Each wedge of u either joins the
//    c----u-------v     c---------v       wedge that its triangles have at v, or moves there as it is. So no triangle
//     \ /     \ /        \ /     \        ever spans two charts of a texture, or blends the two sides of a crease.
//      d-------e          d-------e
//
// There is no priority queue. Sweeps over the vertices make every collapse that costs less than a tolerance, which
// grows from one sweep to the next. Costs are squared lengths.

#include "renderer/geometry/edge_collapse.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "renderer/geometry/quadrics.h"
#include "renderer/geometry/submeshes.h"
#include "renderer/geometry/weld.h"

namespace farframe {
namespace {

constexpr uint32_t none = UINT32_MAX;

// What each kind of error costs, against the square of the largest shift that it stands for.
namespace price {
// The largest distance is about twice the root of the mean square.
constexpr float shape = 4, uv = 2;
// A wrong colour or normal shows more the farther it reaches, so these are for its square times the area.
constexpr float color = 12, normal = 0.25f;
// Keeps wires and other thin things, which vanish before any vertex has moved far.
constexpr float area = 0.5f;
// Among collapses that change nothing, short edges go first, which keeps triangles plump.
constexpr float length = 1e-3f;
// A gap of a thousandth of a pixel hardly ever holds a sample.
constexpr float border = 1e6f;
// For a wedge that moves though it could join, which opens a seam.
constexpr float new_seam = 4;
}  // namespace price

float length_of(Lanes vector) {
  return std::sqrt(dot3(vector, vector));
}

// Up to four values at each wedge.
struct Attribute {
  enum class Kind { uvs, color, normal };

  // What a squared error in the values counts for within one triangle.
  float gain(const Columns& corners, Lanes to_b, Lanes to_c) const {
    if (kind == Kind::normal) return price::normal;
    if (kind == Kind::color) {
      // The square of the slope of sRGB's curve, which is steepest in the dark.
      const Lanes mean = (corners[0] + corners[1] + corners[2]) / 3;
      return price::color / (4 * std::max(0.05f, std::min({mean[0], mean[1], mean[2]})));
    }
    // From UVs to lengths on the surface.
    const Lanes b = corners[1] - corners[0], c = corners[2] - corners[0];
    return price::uv * (dot3(to_b, to_b) + dot3(to_c, to_c)) / (dot4(b, b) + dot4(c, c) + 1e-8f);
  }

  // How plainly a seam between two wedges shows, where 1 is as plainly as an outline.
  float contrast(uint32_t a, uint32_t b) const {
    const Lanes step = values[a] - values[b];
    return dot4(step, step) * (kind == Kind::uvs ? 1e6f : kind == Kind::color ? 16.f : 1.f);
  }

  Kind kind;
  Buffer<Lanes> values;
  std::vector<AttributeQuadric> quadrics;
};

std::vector<Attribute> attributes_of(const Mesh& mesh) {
  std::vector<Attribute> attributes;
  const auto add = [&](Attribute::Kind kind, const auto& value_at) {
    Attribute& attribute = attributes.emplace_back(Attribute{kind});
    attribute.quadrics.resize(mesh.positions.size());
    attribute.values.resize(mesh.positions.size());
    for (size_t i = 0; i < mesh.positions.size(); ++i) attribute.values[i] = value_at(i);
  };
  for (const Buffer<glm::vec2>& uvs : mesh.uvs) {
    if (!uvs.empty()) add(Attribute::Kind::uvs, [&](size_t i) { return Lanes{uvs[i].x, uvs[i].y}; });
  }
  if (!mesh.colors.empty()) add(Attribute::Kind::color, [&](size_t i) { return to_lanes(mesh.colors[i]); });
  if (!mesh.normals.empty()) {
    add(Attribute::Kind::normal, [&](size_t i) {
      const Lanes normal = to_lanes(mesh.normals[i]);
      return normal / (length_of(normal) + 1e-30f);
    });
  }
  return attributes;
}

class Collapser {
 public:
  Collapser(const Mesh& mesh, Border border) : wedges_(weld(mesh)), attributes_(attributes_of(wedges_)) {
    place_vertices(mesh.bounds);
    for (uint32_t first = 0; first < corners_.size(); first += 3) add_triangle(first);
    std::vector<Edge> edges(vertices_.size());
    for (uint32_t vertex = 0; vertex < vertices_.size(); ++vertex) sort_out_edges(vertex, border, edges);
  }

  size_t triangle_count() const { return triangle_count_; }

  // Returns whether it got there.
  bool reduce_to(size_t triangles) {
    constexpr float growth = 1.6f, whole_mesh = 1;
    while (triangle_count_ > triangles) {
      if (tolerance_ > whole_mesh) return false;
      ++sweep_;
      float cheapest = INFINITY;
      size_t kept = 0;
      for (const uint32_t vertex : movable_) {
        if (costs_[vertex] <= tolerance_ && vertices_[vertex].last_sweep != sweep_ && try_to_collapse(vertex)) continue;
        cheapest = std::min(cheapest, costs_[vertex]);
        movable_[kept++] = vertex;
      }
      movable_.resize(kept);
      tolerance_ = std::max(tolerance_ * growth, cheapest);
    }
    return true;
  }

  DetailLevel level() const {
    std::vector<uint32_t> numbers(wedges_.positions.size(), none);
    Buffer<uint32_t> wedges, places, indices;
    indices.reserve(3 * triangle_count_);
    for (const Corner& corner : corners_) {
      if (corner.vertex == none) continue;
      if (numbers[corner.wedge] == none) {
        numbers[corner.wedge] = static_cast<uint32_t>(wedges.size());
        wedges.push_back(corner.wedge);
        places.push_back(vertices_[corner.vertex].own_wedge);
      }
      indices.push_back(numbers[corner.wedge]);
    }
    Mesh mesh = pick_vertices(wedges_, wedges);
    for (size_t i = 0; i < places.size(); ++i) mesh.positions[i] = wedges_.positions[places[i]];
    mesh.indices = std::move(indices);
    Warnings ignored;
    return {finish_mesh(std::move(mesh), ignored), std::sqrt(highest_cost_) * size_};
  }

 private:
  struct Corner {
    uint32_t vertex;  // None once its triangle has vanished.
    uint32_t wedge;
    uint32_t next;  // At the same vertex.
  };
  struct Vertex {
    Quadric planes;
    uint32_t own_wedge;  // One that was here from the start.
    uint32_t first_corner = none;
    uint32_t last_sweep = 0;                     // In which another was collapsed onto it.
    std::array<uint32_t, 2> border{none, none};  // Its neighbours along the border, if it is on one.
  };
  // A triangle, as one of its corners sees it.
  struct Blade {
    uint32_t corner, wedge;
    std::array<uint32_t, 2> vertices, wedges;
  };
  // From the vertex `from` to the one that it is listed under, as the first triangle on it has it.
  struct Edge {
    uint32_t from = none, opposite, wedge;
    bool is_inner;
  };
  // `to` is `from` for a wedge that moves as it is.
  struct WedgeMove {
    uint32_t from, to;
  };

  // Scales the mesh to a size of 1, so that fourth powers fit in floats.
  void place_vertices(const Box<float>& bounds) {
    size_ = std::max(bounds.longest_side(), 1e-30f);
    const Buffer<uint32_t> places = number_places(wedges_);
    vertices_.resize(std::ranges::max(places) + 1);
    points_.resize(vertices_.size());
    costs_.resize(vertices_.size(), 0);
    for (uint32_t wedge = 0; wedge < places.size(); ++wedge) {
      vertices_[places[wedge]].own_wedge = wedge;
      points_[places[wedge]] = to_lanes(wedges_.positions[wedge] - bounds.center()) / size_;
    }
    corners_.resize(wedges_.indices.size());
    for (size_t i = 0; i < corners_.size(); ++i) corners_[i] = {places[wedges_.indices[i]], wedges_.indices[i], none};
    if (vertices_.size() < places.size()) seams_.resize(vertices_.size());
  }

  void add_triangle(uint32_t first) {
    const std::span<Corner, 3> own(&corners_[first], 3);
    if (own[0].vertex == own[1].vertex || own[1].vertex == own[2].vertex || own[2].vertex == own[0].vertex) {
      for (Corner& corner : own) corner.vertex = none;
      return;
    }
    ++triangle_count_;
    for (uint32_t i = 0; i < 3; ++i) own[i].next = std::exchange(vertices_[own[i].vertex].first_corner, first + i);
    const Lanes to_b = points_[own[1].vertex] - points_[own[0].vertex],
                to_c = points_[own[2].vertex] - points_[own[0].vertex];
    const Lanes facing = cross3(to_b, to_c);
    const float twice_area = length_of(facing);
    if (!(twice_area > 1e-15f)) return;
    const Lanes normal = facing / twice_area;
    const Quadric plane = Quadric::of_plane(normal, twice_area / 2);
    for (const Corner& corner : own) vertices_[corner.vertex].planes += plane;

    // The gradients of the barycentric coordinates.
    const Lanes toward_b = cross3(to_c, normal) / twice_area, toward_c = cross3(normal, to_b) / twice_area;
    for (Attribute& attribute : attributes_) {
      const Columns values{attribute.values[own[0].wedge], attribute.values[own[1].wedge],
                           attribute.values[own[2].wedge]};
      Columns gradient;
      for (int axis = 0; axis < 3; ++axis)
        gradient[axis] = (values[1] - values[0]) * toward_b[axis] + (values[2] - values[0]) * toward_c[axis];
      const auto quadric = AttributeQuadric::of_triangle(gradient, twice_area / 2, attribute.gain(values, to_b, to_c));
      for (const Corner& corner : own) attribute.quadrics[corner.wedge] += quadric;
    }
  }

  // Fills `fan_` with a vertex's triangles, and drops those that have vanished from its list.
  void open_fan(uint32_t vertex) {
    fan_.clear();
    for (uint32_t* link = &vertices_[vertex].first_corner; *link != none;) {
      Corner& corner = corners_[*link];
      if (corner.vertex == none) {
        *link = corner.next;
        continue;
      }
      const uint32_t place = *link % 3;
      const Corner &after = corners_[*link + 1 - 3 * (place / 2)], &before = corners_[*link - place + (place + 2) % 3];
      fan_.push_back({*link, corner.wedge, {after.vertex, before.vertex}, {after.wedge, before.wedge}});
      link = &corner.next;
    }
  }

  // Finds the seams and the border at a vertex. An edge of a face that is stored twice, back to back, is a border too.
  void sort_out_edges(uint32_t vertex, Border border, std::vector<Edge>& edges) {
    open_fan(vertex);
    for (const Blade& blade : fan_) {
      for (int side = 0; side < 2; ++side) {
        Edge& edge = edges[blade.vertices[side]];
        if (edge.from != vertex) {
          edge = {vertex, blade.vertices[1 - side], blade.wedge, false};
        } else if (edge.opposite != blade.vertices[1 - side]) {
          edge.is_inner = true;
          if (edge.wedge != blade.wedge) add_seam(vertex, blade.vertices[side], edge.wedge, blade.wedge);
        }
      }
    }
    size_t border_edges = 0;
    for (const Blade& blade : fan_) {
      for (const uint32_t other : blade.vertices) {
        if (!std::exchange(edges[other].is_inner, true)) vertices_[vertex].border[border_edges++ % 2] = other;
      }
    }
    if (!fan_.empty() && (border_edges == 0 || (border_edges == 2 && border == Border::straightened)))
      movable_.push_back(vertex);
  }

  void add_seam(uint32_t vertex, uint32_t other, uint32_t wedge, uint32_t wedge_across) {
    float contrast = 0;
    for (const Attribute& attribute : attributes_) contrast += attribute.contrast(wedge, wedge_across);
    const Lanes along = points_[other] - points_[vertex];
    const float length = length_of(along) + 1e-30f;
    seams_[vertex] += Quadric::of_line(along / length, length, std::min(1.f, contrast));
  }

  float shape_cost(uint32_t from, uint32_t to) const {
    const Vertex& vertex = vertices_[from];
    const Lanes move = points_[to] - points_[from];
    float cost = std::max(vertex.planes.mean_at(move), seams_.empty() ? 0 : seams_[from].mean_at(move)) * price::shape;
    if (vertex.border[0] != none) {
      const Lanes back = points_[vertex.border[0] ^ vertex.border[1] ^ to] - points_[from];
      const Lanes gap = cross3(back, move) / length_of(move - back);
      if (!(dot3(back, move) < 0)) return INFINITY;
      cost += dot3(gap, gap) * price::border;
    }
    return cost + dot3(move, move) * price::length;
  }

  float wedge_cost(WedgeMove wedge, Lanes move) const {
    const float area = attributes_[0].quadrics[wedge.from].moves.weight;
    float cost = 0;
    for (const Attribute& attribute : attributes_) {
      const Lanes change = attribute.values[wedge.to] - attribute.values[wedge.from];
      const float sum = attribute.quadrics[wedge.from].sum_at(move, change);
      cost += attribute.kind == Attribute::Kind::uvs ? sum / (area + 1e-30f) : sum;
    }
    return cost;
  }

  // Fills `moves_` for the fan's vertex, and returns what they cost.
  float plan_wedges(uint32_t to, Lanes move) {
    moves_.clear();
    for (const Blade& blade : fan_) {
      auto known = std::ranges::find(moves_, blade.wedge, &WedgeMove::from);
      if (known == moves_.end()) known = moves_.insert(known, {blade.wedge, blade.wedge});
      if (blade.vertices[0] == to || blade.vertices[1] == to) known->to = blade.wedges[blade.vertices[1] == to];
    }
    float highest = 0;
    for (size_t i = 0; i < moves_.size() && !attributes_.empty(); ++i) {
      WedgeMove& wedge = moves_[i];
      float cost = wedge_cost(wedge, move);
      if (cost > tolerance_ && wedge.to != wedge.from) {
        const float apart = price::new_seam * (wedge_cost({wedge.from, wedge.from}, move) + dot3(move, move));
        if (apart < cost) wedge.to = wedge.from;
        cost = std::min(cost, apart);
      }
      // However wrong its values are, a patch that is smaller than a pixel does not show.
      const float area = attributes_[0].quadrics[wedge.from].moves.weight;
      highest = std::max(highest, std::min(area + dot3(move, move), cost));
    }
    return highest;
  }

  // Infinite if a triangle would turn over, or a whole piece of the mesh vanish.
  float area_cost(uint32_t from, uint32_t to) const {
    constexpr float least_cosine = 0.25f;
    float twice_area = 0, twice_change = 0;
    bool any_remain = false;
    for (const Blade& blade : fan_) {
      const Lanes start = points_[blade.vertices[0]], rim = points_[blade.vertices[1]] - start;
      const Lanes before = cross3(rim, points_[from] - start), after = cross3(rim, points_[to] - start);
      const float old_area = length_of(before), new_area = length_of(after);
      twice_area += old_area;
      twice_change += new_area - old_area;
      if (blade.vertices[0] == to || blade.vertices[1] == to) continue;
      any_remain = true;
      if (old_area > 0 && dot3(before, after) <= least_cosine * old_area * new_area) return INFINITY;
    }
    if (!any_remain && !has_more_triangles(to, fan_.size())) return INFINITY;
    // A long tube loses much area with each of its sides, but that counts in full only from a third of them on.
    const float share = std::min(1.f, 3 * std::abs(twice_change) / twice_area);
    return std::abs(twice_change) / 2 * share * share * price::area;
  }

  bool has_more_triangles(uint32_t vertex, size_t count) const {
    for (uint32_t corner = vertices_[vertex].first_corner; corner != none; corner = corners_[corner].next) {
      if (corners_[corner].vertex != none && count-- == 0) return true;
    }
    return false;
  }

  // If it can't, it notes the tolerance at which to try again.
  bool try_to_collapse(uint32_t from) {
    // The middle of a larger fan waits for its rim to thin out.
    constexpr size_t largest_fan = 24;
    open_fan(from);
    const auto& border = vertices_[from].border;
    const size_t count = fan_.empty() || fan_.size() > largest_fan ? 0 : border[0] == none ? fan_.size() : 2;
    const auto neighbour = [&](size_t i) { return border[0] == none ? fan_[i].vertices[0] : border[i]; };
    std::array<float, largest_fan> costs;
    for (size_t i = 0; i < count; ++i) costs[i] = shape_cost(from, neighbour(i));
    // Both other costs are worked out only for the neighbours that might pass, from the most promising.
    float next_try = INFINITY;
    for (size_t tried = 0; tried < count; ++tried) {
      const size_t best = std::min_element(costs.begin(), costs.begin() + count) - costs.begin();
      const uint32_t to = neighbour(best);
      float cost = std::exchange(costs[best], INFINITY);
      if (!(cost <= tolerance_)) {
        next_try = std::min(next_try, cost);
        break;
      }
      cost = std::max(cost, plan_wedges(to, points_[to] - points_[from]));
      if (cost <= tolerance_) cost = std::max(cost, area_cost(from, to));
      if (cost <= tolerance_) {
        highest_cost_ = std::max(highest_cost_, cost);
        collapse(from, to);
        return true;
      }
      // What is barred now may be allowed once the neighbours have moved.
      next_try = std::min(next_try, cost < INFINITY ? cost : 3 * tolerance_);
    }
    costs_[from] = count == 0 ? 3 * tolerance_ : next_try;
    return false;
  }

  // The fan is open at `from`, and its wedges' moves are planned.
  void collapse(uint32_t from, uint32_t to) {
    const Lanes move = points_[to] - points_[from];
    Vertex &gone = vertices_[from], &kept = vertices_[to];
    kept.planes += gone.planes.moved(move);
    if (!seams_.empty()) seams_[to] += seams_[from].moved(move);
    for (Attribute& attribute : attributes_) {
      for (const WedgeMove& wedge : moves_) {
        const Lanes change = attribute.values[wedge.to] - attribute.values[wedge.from];
        attribute.quadrics[wedge.to] += std::exchange(attribute.quadrics[wedge.from], {}).moved(move, change);
      }
    }
    for (const Blade& blade : fan_) {
      if (blade.vertices[0] == to || blade.vertices[1] == to) {
        for (Corner& corner : std::span(corners_).subspan(blade.corner - blade.corner % 3, 3)) corner.vertex = none;
        --triangle_count_;
      } else {
        corners_[blade.corner] = {to, std::ranges::find(moves_, blade.wedge, &WedgeMove::from)->to,
                                  std::exchange(kept.first_corner, blade.corner)};
      }
    }
    gone.first_corner = none;
    for (int side = 0; side < 2 && gone.border[0] != none; ++side)
      std::ranges::replace(vertices_[gone.border[side]].border, from, gone.border[1 - side]);
    kept.last_sweep = sweep_;
  }

  Mesh wedges_;
  std::vector<Attribute> attributes_;
  float size_ = 1;
  Buffer<Corner> corners_;
  size_t triangle_count_ = 0;

  std::vector<Vertex> vertices_;
  // By vertex.
  Buffer<Lanes> points_;
  std::vector<Quadric> seams_;  // Empty if there are none.
  std::vector<float> costs_;    // As last worked out.

  Buffer<uint32_t> movable_;
  float tolerance_ = 1e-14f, highest_cost_ = 0;
  uint32_t sweep_ = 0;
  Buffer<Blade> fan_;
  Buffer<WedgeMove> moves_;
};

}  // namespace

std::vector<DetailLevel> collapse_edges(const Mesh& mesh, Border border, size_t fewest_triangles) {
  std::vector<DetailLevel> levels;
  Collapser collapser(mesh, border);
  for (size_t triangles = mesh.primitive_count(); triangles > fewest_triangles;) {
    const bool is_stuck = !collapser.reduce_to(std::max(fewest_triangles, triangles * 12 / 25));
    const size_t left = collapser.triangle_count();
    if (left > 0 && (!is_stuck || left <= triangles * 3 / 4)) levels.push_back(collapser.level());
    triangles = is_stuck ? 0 : left;
  }
  return levels;
}

}  // namespace farframe
