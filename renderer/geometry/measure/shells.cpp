#include "renderer/geometry/measure/shells.h"

#include <algorithm>
#include <map>

#include "renderer/geometry/topology.h"

namespace farframe {
namespace {

// Disjoint sets of triangles, in which each also knows whether it is wound against its set's root.
class WindingSets {
 public:
  struct Place {
    uint32_t root;
    bool is_against;
  };

  explicit WindingSets(size_t count) : links_(count) {
    for (uint32_t i = 0; i < count; ++i) links_[i] = i << 1;
  }

  Place find(uint32_t triangle) {
    uint32_t against = 0;
    // Each step on the way is pointed at its grandparent.
    for (uint32_t link = links_[triangle]; link >> 1 != triangle; link = links_[triangle]) {
      links_[triangle] = link = links_[link >> 1] ^ (link & 1);
      against ^= link & 1;
      triangle = link >> 1;
    }
    return {triangle, against != 0};
  }

  // False if that contradicts what is known. A root is always its set's first triangle.
  bool join(uint32_t a, uint32_t b, bool are_against) {
    const Place from = find(a), to = find(b);
    const bool roots_are_against = (from.is_against != to.is_against) != are_against;
    if (from.root == to.root) return !roots_are_against;
    links_[std::max(from.root, to.root)] = std::min(from.root, to.root) << 1 | uint32_t{roots_are_against};
    return true;
  }

 private:
  Buffer<uint32_t> links_;  // The parent, and in the lowest bit whether the two are wound against each other.
};

class ShellFinder {
 public:
  explicit ShellFinder(const Mesh& mesh)
      : mesh_(mesh), matches_(match_edges(mesh)), uses_(matches_.size()), sets_(mesh.primitive_count()) {}

  Shells run() {
    for (const uint32_t edge : matches_) ++uses_[edge];
    join_across_plain_edges();
    number_sets();
    if (!crowded_.empty()) join_across_crowded_edges();
    if (!shells_.open_edges.empty()) shells_.closure = Shells::Closure::open;
    if (crowded_.size() == matches_.size() && shells_.open_edges.empty()) shells_.closure = Shells::Closure::doubled;
    return std::move(shells_);
  }

 private:
  bool runs_with_its_edge(uint32_t corner) const {
    return mesh_.position_at(corner) == mesh_.position_at(matches_[corner]);
  }

  // Two triangles that are wound alike run along their edge in opposite ways.
  void join_across_plain_edges() {
    for (uint32_t corner = 0; corner < matches_.size(); ++corner) {
      const uint32_t edge = matches_[corner], uses = uses_[edge];
      if (uses == 2) {
        if (edge != corner && !sets_.join(edge / 3, corner / 3, runs_with_its_edge(corner)))
          shells_.closure = Shells::Closure::one_sided;
        continue;
      }
      if (uses > 2) crowded_.push_back(corner);
      if (uses % 2 == 1 && edge == corner) shells_.open_edges.push_back(corner);
    }
  }

  void number_sets() {
    const size_t count = mesh_.primitive_count();
    shells_.of_triangle.resize(count);
    shells_.is_reversed.resize(count);
    std::vector<int> votes;  // For the winding of each set's root.
    for (uint32_t triangle = 0; triangle < count; ++triangle) {
      const auto [root, is_against] = sets_.find(triangle);
      if (root == triangle) votes.push_back(0);
      const uint32_t shell = root == triangle ? shells_.count++ : shells_.of_triangle[root];
      shells_.of_triangle[triangle] = shell;
      votes[shell] += is_against ? -1 : 1;
      if (is_against) shells_.is_reversed[triangle] = true;
    }
    if (std::ranges::min(votes) >= 0) return;
    for (uint32_t triangle = 0; triangle < count; ++triangle) {
      if (votes[shells_.of_triangle[triangle]] < 0) shells_.is_reversed[triangle].flip();
    }
  }

  // Solids that touch along an edge each run along it as often one way as the other, and stay apart. Sets that don't,
  // such as the walls around a face that two solids share, close only together.
  void join_across_crowded_edges() {
    std::ranges::sort(crowded_, {}, [&](uint32_t corner) { return matches_[corner]; });
    WindingSets joined(shells_.count);
    for (size_t first = 0; first < crowded_.size(); first += uses_[matches_[crowded_[first]]]) {
      std::map<uint32_t, int> balances;
      for (const uint32_t corner : std::span(crowded_).subspan(first, uses_[matches_[crowded_[first]]]))
        balances[shells_.of_triangle[corner / 3]] +=
            runs_with_its_edge(corner) != shells_.is_reversed[corner / 3] ? 1 : -1;
      std::erase_if(balances, [](const auto& entry) { return entry.second == 0; });
      int total = 0;
      for (const auto& [shell, balance] : balances) {
        joined.join(balances.begin()->first, shell, false);
        total += balance;
      }
      if (total != 0) shells_.closure = Shells::Closure::one_sided;
    }
    std::vector<uint32_t> numbers(std::exchange(shells_.count, 0));
    for (uint32_t shell = 0; shell < numbers.size(); ++shell) {
      const uint32_t root = joined.find(shell).root;
      numbers[shell] = root == shell ? shells_.count++ : numbers[root];
    }
    for (uint32_t& shell : shells_.of_triangle) shell = numbers[shell];
  }

  const Mesh& mesh_;
  Buffer<uint32_t> matches_;
  std::vector<uint32_t> uses_;     // Of each edge, at its first corner.
  std::vector<uint32_t> crowded_;  // The corners whose edges have more than two triangles.
  WindingSets sets_;
  Shells shells_;
};

}  // namespace

Shells find_shells(const Mesh& mesh) {
  return mesh.primitive_count() == 0 ? Shells() : ShellFinder(mesh).run();
}

}  // namespace farframe
