#include "renderer/geometry/cutting/loops.h"

#include <algorithm>
#include <map>

namespace farframe {
namespace {

constexpr uint32_t none = UINT32_MAX;

// Segment n has the ends 2n, where it starts, and 2n + 1.
class Joiner {
 public:
  explicit Joiner(std::span<const Segment> segments) : segments_(segments), partners_(2 * segments.size(), none) {}

  std::vector<Loop> run() {
    pair_coincident_ends();
    bridge_gaps();
    std::vector<Loop> loops;
    std::vector<bool> is_taken(segments_.size());
    for (uint32_t first = 0; first < partners_.size(); first += 2) {
      std::vector<uint32_t> entries;
      uint32_t end = first;
      for (; end != none && !is_taken[end / 2]; end = partners_[end ^ 1]) {
        is_taken[end / 2] = true;
        entries.push_back(end);
      }
      if (entries.empty() || end != first) continue;
      if (std::optional<Loop> loop = make_loop(entries)) loops.push_back(std::move(*loop));
    }
    return loops;
  }

 private:
  static bool is_start(uint32_t end) { return end % 2 == 0; }
  const glm::dvec2& place(uint32_t end) const {
    return is_start(end) ? segments_[end / 2].from : segments_[end / 2].to;
  }

  void link(uint32_t a, uint32_t b) {
    partners_[a] = b;
    partners_[b] = a;
  }

  // Pairs neighbours in the list that are still free. Those that wait are all starts, or all not.
  template <class Fits>
  void pair_up(std::span<const uint32_t> ends, const Fits& fits) {
    waiting_.clear();
    for (const uint32_t end : ends) {
      if (partners_[end] != none) continue;
      if (waiting_.empty() || !fits(waiting_.back(), end)) {
        waiting_.push_back(end);
        continue;
      }
      link(waiting_.back(), end);
      waiting_.pop_back();
    }
  }

  void pair_coincident_ends() {
    // Sorting the places themselves is several times as quick as sorting numbers that lead to them.
    std::vector<std::pair<glm::dvec2, uint32_t>> sorted(partners_.size());
    for (uint32_t end = 0; end < sorted.size(); ++end) sorted[end] = {place(end), end};
    std::ranges::stable_sort(sorted, [](const auto& a, const auto& b) { return is_below(a.first, b.first); });
    std::vector<uint32_t> ends;
    const auto goes_on = [](uint32_t a, uint32_t b) { return is_start(a) != is_start(b); };
    for (size_t i = 0; i < sorted.size();) {
      ends.clear();
      for (const glm::dvec2 here = sorted[i].first; i < sorted.size() && sorted[i].first == here; ++i)
        ends.push_back(sorted[i].second);
      pair_up(ends, [&](uint32_t a, uint32_t b) {
        return goes_on(a, b) && segments_[a / 2].layer == segments_[b / 2].layer;
      });
      pair_up(ends, goes_on);
      pair_up(ends, [](uint32_t /*a*/, uint32_t /*b*/) { return true; });
    }
  }

  // Each loose end takes the nearest loose start. Cracks go first, so that the rim of a hole can't take one's side.
  void bridge_gaps() {
    std::multimap<double, uint32_t> starts;  // By x.
    Box<double> bounds;
    for (uint32_t end = 0; end < partners_.size(); ++end) {
      bounds.add(glm::dvec3(place(end), 0));
      if (partners_[end] == none && is_start(end)) starts.emplace(place(end).x, end);
    }
    for (const double share : {1e-5, 1e-3, 0.03, 1.0}) {
      for (uint32_t end = 1; end < partners_.size() && !starts.empty(); end += 2) {
        if (partners_[end] != none) continue;
        const auto nearest = find_nearest(starts, place(end), share * bounds.longest_side());
        if (nearest == starts.end()) continue;
        link(end, nearest->second);
        starts.erase(nearest);
      }
    }
  }

  using Starts = std::multimap<double, uint32_t>;

  Starts::const_iterator find_nearest(const Starts& starts, const glm::dvec2& from, double reach) const {
    constexpr int most_tries = 256;
    auto nearest = starts.end();
    const auto is_worth_going_on = [&](Starts::const_iterator start) {
      if (const double gap = distance(from, place(start->second)); gap < reach) reach = gap, nearest = start;
      return std::abs(start->first - from.x) < reach;
    };
    auto right = starts.lower_bound(from.x), left = right;
    for (int i = 0; i < most_tries && right != starts.end() && is_worth_going_on(right); ++i) ++right;
    for (int i = 0; i < most_tries && left != starts.begin() && is_worth_going_on(std::prev(left)); ++i) --left;
    return nearest;
  }

  // From the end by which each of its segments is entered.
  std::optional<Loop> make_loop(std::span<const uint32_t> entries) const {
    constexpr double most_gaps = 0.25, most_reversed = 0.1;
    Loop loop{.low = place(entries[0]), .high = place(entries[0])};
    double forward = 0, backward = 0, gaps = 0;
    for (const uint32_t entry : entries) {
      const glm::dvec2 &before = place(partners_[entry]), &start = place(entry);
      if (before != start) loop.corners.push_back(before);
      loop.corners.push_back(start);
      loop.segments.push_back(entry / 2);
      gaps += distance(before, start);
      (is_start(entry) ? forward : backward) += distance(start, place(entry ^ 1));
    }
    if (gaps > most_gaps * (forward + backward)) return std::nullopt;
    if (backward > forward) std::ranges::reverse(loop.corners);
    loop.is_mixed = std::min(forward, backward) > most_reversed * (forward + backward);
    for (size_t i = 1; i < loop.corners.size(); ++i) {
      loop.area += turn(loop.corners[0], loop.corners[i - 1], loop.corners[i]) / 2;
      loop.low = min(loop.low, loop.corners[i]);
      loop.high = max(loop.high, loop.corners[i]);
    }
    return loop;
  }

  std::span<const Segment> segments_;
  std::vector<uint32_t> partners_, waiting_;
};

}  // namespace

bool Loop::surrounds(const glm::dvec2& place) const {
  if (clamp(place, low, high) != place) return false;
  bool is_inside = false;
  for (size_t i = 0, before = corners.size() - 1; i < corners.size(); before = i++) {
    const glm::dvec2 &from = corners[before], &to = corners[i];
    is_inside ^= (from.y < place.y) != (to.y < place.y) && (turn(from, to, place) < 0) == (from.y < to.y);
  }
  return is_inside;
}

std::vector<Loop> join_loops(std::span<const Segment> segments) {
  return Joiner(segments).run();
}

}  // namespace farframe
