#include "renderer/geometry/cutting/fill.h"

#include <algorithm>
#include <cmath>

namespace farframe {
namespace {

constexpr uint32_t none = UINT32_MAX;

// Segments that follow one another upward are joined into chains. A line sweeps upward, holding the chains that it
// meets in order from the left. What is filled lies between pairs of them:
//
//          /\        /\               The order changes only where a chain starts, ends or crosses its neighbour.
//         /  \      /  \              Whenever a chain gets another partner there, the polygon that it had with the
//     ---/----\----/----\---          last one is finished. Such a polygon is monotone, and so is easy to cut
//       a ###  b  c ###  d            into triangles. A smooth outline has few chains, however fine it is.
class Sweep {
 public:
  Sweep(std::span<const Segment> segments, const FillRule& rule, int64_t& steps_left)
      : rule_(rule), steps_left_(steps_left) {
    join_chains(rising(segments));
  }

  std::optional<Filling> run() {
    for (double y = next_start(); y < INFINITY && steps_left_ > 0;) {
      pass_ends(y);
      const double next = std::min(sort_active(y), next_start());
      pair_active();
      finish_polygons(y);
      y = next;
    }
    return steps_left_ > 0 ? std::optional(std::move(filling_)) : std::nullopt;
  }

 private:
  struct Joint {
    glm::dvec2 place;
    uint32_t segment;
  };
  struct Rise {
    glm::dvec2 low, high;
    uint32_t segment, layer;
    int sign;  // Zero once it is in a chain.
  };
  struct Chain {
    uint32_t first, last;  // Of its joints.
    uint32_t layer;
    int sign;
    double top;
    // The chain to its right when that was last looked at, and the height at which they cross.
    uint32_t neighbour = none;
    double crossing = INFINITY;
    // For the left side of a polygon.
    uint32_t partner = none;
    std::vector<Joint> floor;
  };
  struct Pair {
    uint32_t left, right;
  };

  // Heights go onto a fine grid. Along a segment that was all but level, rounding a height would move a point far.
  std::vector<Rise> rising(std::span<const Segment> segments) {
    double reach = 1e-200;
    for (const Segment& segment : segments) {
      const glm::dvec2 most = max(abs(segment.from), abs(segment.to));
      reach = std::max({reach, most.x, most.y});
    }
    const double grid = std::ldexp(1, std::ilogb(reach) - 32);
    slack_ = grid / 4096;
    std::vector<Rise> rises;
    rises.reserve(segments.size());
    for (uint32_t i = 0; i < segments.size(); ++i) {
      const auto& [start, end, layer] = segments[i];
      const glm::dvec2 from(start.x, std::rint(start.y / grid) * grid), to(end.x, std::rint(end.y / grid) * grid);
      if (from.y < to.y) rises.push_back({from, to, i, layer, 1});
      if (from.y > to.y) rises.push_back({to, from, i, layer, -1});
    }
    std::ranges::sort(rises, [](const Rise& a, const Rise& b) { return is_below(a.low, b.low); });
    return rises;
  }

  void join_chains(std::vector<Rise> rises) {
    for (auto start = rises.begin(); start != rises.end() && steps_left_ > 0; ++start) {
      if (start->sign == 0) continue;
      Chain chain{.first = static_cast<uint32_t>(joints_.size()), .layer = start->layer, .sign = start->sign};
      joints_.push_back({start->low, start->segment});
      const auto goes_on = [&](const Rise& rise) { return rise.sign == chain.sign && rise.layer == chain.layer; };
      for (auto rise = start; rise != rises.end() && rise->low == joints_.back().place; --steps_left_) {
        if (!goes_on(*rise)) {
          ++rise;
          continue;
        }
        rise->sign = 0;
        joints_.push_back({rise->high, rise->segment});
        rise = std::ranges::lower_bound(rise, rises.end(), joints_.back().place, is_below, &Rise::low);
      }
      chain.last = static_cast<uint32_t>(joints_.size() - 1);
      chain.top = joints_.back().place.y;
      chains_.push_back(std::move(chain));
    }
  }

  double next_start() const { return started_ < chains_.size() ? joints_[chains_[started_].first].place.y : INFINITY; }

  // The upper end of the chain's segment at that height.
  const Joint* joint_above(uint32_t chain, double y) const {
    const Joint *first = &joints_[chains_[chain].first + 1], *last = &joints_[chains_[chain].last];
    return std::partition_point(first, last, [y](const Joint& joint) { return joint.place.y <= y; });
  }
  static double x_below(const Joint* joint, double y) {
    const glm::dvec2 &low = joint[-1].place, &high = joint->place;
    return y == high.y ? high.x : low.x + (high.x - low.x) * ((y - low.y) / (high.y - low.y));
  }
  Joint point_on(uint32_t chain, double y) const {
    const Joint* joint = joint_above(chain, y);
    return {{x_below(joint, y), y}, joint->segment};
  }

  void pass_ends(double y) {
    std::erase_if(active_, [&](uint32_t chain) {
      if (chains_[chain].top <= y) set_partner(chain, none);
      return chains_[chain].top <= y;
    });
    for (; next_start() <= y; ++started_) {
      const double x = joints_[chains_[started_].first].place.x;
      const auto place =
          std::ranges::partition_point(active_, [&](uint32_t chain) { return point_on(chain, y).place.x <= x; });
      steps_left_ -= (active_.end() - place) / 16;
      active_.insert(place, started_);
    }
  }

  // The height from which `left` is to the right of `right`. Only joints above `y` decide it, so rounding can't swap
  // the two back again.
  double crossing(uint32_t left, uint32_t right, double y) {
    const double top = std::min(chains_[left].top, chains_[right].top);
    const Joint *a = joint_above(left, y), *b = joint_above(right, y);
    for (double gap = x_below(b, y) - x_below(a, y); y < top; --steps_left_) {
      const double above = std::min(a->place.y, b->place.y), gap_above = x_below(b, above) - x_below(a, above);
      if (gap_above < -slack_) return gap <= slack_ ? y : std::lerp(y, above, gap / (gap - gap_above));
      y = above;
      gap = gap_above;
      a += a->place.y == y;
      b += b->place.y == y;
    }
    return INFINITY;
  }

  // Orders the chains as they run just above `y`, and returns how far up that holds.
  double sort_active(double y) {
    for (size_t i = 1; i < active_.size() && --steps_left_ > 0;) {
      Chain& left = chains_[active_[i - 1]];
      if (std::exchange(left.neighbour, active_[i]) != active_[i])
        left.crossing = crossing(active_[i - 1], active_[i], y);
      if (left.crossing > y) {
        ++i;
        continue;
      }
      left.neighbour = chains_[active_[i]].neighbour = none;
      std::swap(active_[i - 1], active_[i]);
      i = std::max<size_t>(1, i - 1);
    }
    if (!active_.empty()) chains_[active_.back()].neighbour = none;
    double end = INFINITY;
    for (const uint32_t index : active_) {
      const Chain& chain = chains_[index];
      end = std::min(end, chain.neighbour == none ? chain.top : std::min(chain.top, chain.crossing));
    }
    return end;
  }

  void pair_active() {
    FillRule::Windings windings{};
    uint32_t left = none;
    for (const uint32_t chain : active_) {
      windings[chains_[chain].layer] += chains_[chain].sign;
      const bool is_filled = rule_.fills(windings);
      if (is_filled && left == none) {
        left = chain;
        continue;
      }
      set_partner(chain, none);
      if (!is_filled && left != none) set_partner(std::exchange(left, none), chain);
    }
    if (left != none) set_partner(left, none);
  }

  void set_partner(uint32_t left, uint32_t partner) {
    const uint32_t old = std::exchange(chains_[left].partner, partner);
    if (old == partner) return;
    if (old != none) ending_.push_back({left, old});
    if (partner != none) starting_.push_back({left, partner});
  }

  // A level side has the corners of all the polygons that meet it, or hairline cracks would open between them.
  void finish_polygons(double y) {
    corners_.clear();
    for (const std::vector<Pair>* pairs : {&ending_, &starting_}) {
      for (const auto& [left, right] : *pairs) corners_.insert(corners_.end(), {point_on(left, y), point_on(right, y)});
    }
    std::ranges::sort(corners_, {}, [](const Joint& joint) { return joint.place.x; });
    for (const Pair& pair : ending_) add_polygon(pair, chains_[pair.left].floor, level_side(pair, y));
    for (const Pair& pair : starting_) chains_[pair.left].floor = level_side(pair, y);
    ending_.clear();
    starting_.clear();
  }

  // From the left. It is one point where the two chains meet.
  std::vector<Joint> level_side(const Pair& pair, double y) const {
    std::vector<Joint> side{point_on(pair.left, y)};
    const double start = side[0].place.x, end = point_on(pair.right, y).place.x;
    auto corner = std::ranges::partition_point(corners_, [&](const Joint& joint) { return joint.place.x <= start; });
    for (; corner != corners_.end() && corner->place.x <= end; ++corner) {
      if (corner->place.x > side.back().place.x + slack_) side.push_back(*corner);
    }
    return side;
  }

  uint32_t add_point(const Joint& joint) {
    filling_.points.push_back(joint.place);
    filling_.sources.push_back(joint.segment);
    return static_cast<uint32_t>(filling_.points.size() - 1);
  }

  void add_polygon(const Pair& pair, std::span<const Joint> floor, std::span<const Joint> roof) {
    constexpr int64_t steps_a_point = 64;
    const double bottom = floor[0].place.y, top = roof[0].place.y;
    const auto first_of_roof = static_cast<uint32_t>(filling_.points.size());
    for (const Joint& joint : roof) add_point(joint);
    const auto last_of_roof = static_cast<uint32_t>(filling_.points.size() - 1);
    const auto climb = [&](uint32_t chain, uint32_t end, std::vector<uint32_t>& side) {
      for (const Joint* joint = joint_above(chain, bottom);; ++joint) {
        const uint32_t from = side.back();
        side.push_back(joint->place.y < top ? add_point(*joint) : end);
        filling_.outline.insert(filling_.outline.end(), {from, side.back()});
        if (side.back() == end) return;
      }
    };
    right_.clear();
    for (const Joint& joint : floor) right_.push_back(add_point(joint));
    left_.assign(1, right_[0]);
    climb(pair.left, first_of_roof, left_);
    climb(pair.right, last_of_roof, right_);
    for (uint32_t point = first_of_roof + 1; point <= last_of_roof; ++point) left_.push_back(point);
    steps_left_ -= steps_a_point * std::ssize(left_) + steps_a_point * std::ssize(right_);
    triangulate_monotone(filling_.points, left_, right_, filling_.triangles);
  }

  FillRule rule_;
  int64_t& steps_left_;
  double slack_ = 0;  // Chains that are closer than this are taken to touch.
  std::vector<Joint> joints_;
  std::vector<Chain> chains_;  // In the order that they start.
  uint32_t started_ = 0;
  std::vector<uint32_t> active_;
  std::vector<Pair> ending_, starting_;
  std::vector<Joint> corners_;
  std::vector<uint32_t> left_, right_;
  Filling filling_;
};

}  // namespace

double Filling::area() const {
  double sum = 0;
  for (size_t i = 0; i < triangles.size(); i += 3)
    sum += turn(points[triangles[i]], points[triangles[i + 1]], points[triangles[i + 2]]);
  return sum / 2;
}

std::optional<Filling> fill_outlines(std::span<const Segment> segments, const FillRule& rule, int64_t& steps_left) {
  return Sweep(segments, rule, steps_left).run();
}

}  // namespace farframe
