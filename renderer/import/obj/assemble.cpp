#include "renderer/import/obj/assemble.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <numeric>

#include "base/parallel.h"
#include "renderer/geometry/triangulate.h"

namespace farframe::obj {
namespace {

using Lists = std::span<Faces* const>;

FaceList join(Lists lists) {
  FaceList joined{lists[0]->primitive};
  for (Faces* list : lists) {
    for (size_t i = 0; i < list->positions.size(); ++i) {
      joined.corners.push_back({list->positions[i], list->extras_at(i).uv, list->extras_at(i).normal});
    }
    if (list->primitive == Primitive::triangles && list->sizes.empty())
      list->sizes.assign(list->positions.size() / 3, 3);
    joined.sizes.insert(joined.sizes.end(), list->sizes.begin(), list->sizes.end());
    *list = {};
  }
  return joined;
}

// Makes a vertex of each position in a stretch of the pool, with the UV and normal of one of its corners. A corner
// that disagrees, as along a seam, gets a spare vertex after those. No corner has to be searched for.
class Assembler {
 public:
  Assembler(Lists lists, uint32_t first, size_t count)
      : lists_(lists), first_(first), count_(count), spares_before_(lists.size() + 1) {}

  Mesh build(Mesh& pool, bool may_take) {
    if (std::ranges::any_of(lists_, [](const Faces* list) { return !list->extras.empty(); })) {
      choose_extras();
      number_spares();
    }
    Mesh mesh{.primitive = lists_[0]->primitive, .origin = pool.origin};
    if (may_take && count_ == pool.positions.size() && spares_.empty()) {
      mesh.positions = std::move(pool.positions);
      mesh.colors = std::move(pool.colors);
    } else {
      mesh.positions = pick(pool.positions, &Corner::position);
      mesh.colors = pick(pool.colors, &Corner::position);
    }
    mesh.normals = pick(pool.normals, &Corner::normal);
    mesh.uvs[0] = pick(pool.uvs[0], &Corner::uv);
    fill_indices(mesh);
    return mesh;
  }

 private:
  // The least of a position's extras wins, so the result does not depend on which thread comes first.
  void choose_extras() {
    chosen_.assign(count_, std::bit_cast<uint64_t>(Extras{}));
    parallel_for(lists_.size(), [&](size_t i) {
      const Faces& list = *lists_[i];
      for (size_t corner = 0; corner < list.extras.size(); ++corner) {
        const std::atomic_ref chosen(chosen_[list.positions[corner] - first_]);
        const auto offered = std::bit_cast<uint64_t>(list.extras[corner]);
        uint64_t least = chosen.load(std::memory_order_relaxed);
        while (offered < least && !chosen.compare_exchange_weak(least, offered, std::memory_order_relaxed)) {
        }
      }
    });
  }

  bool needs_spare(const Faces& list, size_t corner) const {
    return std::bit_cast<uint64_t>(list.extras_at(corner)) != chosen_[list.positions[corner] - first_];
  }

  // Points each corner that needs a spare at a position past the end of the stretch.
  void number_spares() {
    parallel_for(lists_.size(), [&](size_t i) {
      size_t spares = 0;
      for (size_t corner = 0; corner < lists_[i]->positions.size(); ++corner) spares += needs_spare(*lists_[i], corner);
      spares_before_[i + 1] = spares;
    });
    std::partial_sum(spares_before_.begin(), spares_before_.end(), spares_before_.begin());
    spares_.resize(spares_before_.back());
    parallel_for(lists_.size(), [&](size_t i) {
      Faces& list = *lists_[i];
      for (size_t corner = 0, spare = spares_before_[i]; spare < spares_before_[i + 1]; ++corner) {
        if (!needs_spare(list, corner)) continue;
        spares_[spare] = {list.positions[corner], list.extras_at(corner).uv, list.extras_at(corner).normal};
        list.positions[corner] = static_cast<uint32_t>(first_ + count_ + spare++);
      }
      list.extras = Buffer<Extras>();
    });
  }

  Corner vertex(size_t number) const {
    if (number >= count_) return spares_[number - count_];
    const Extras extras = chosen_.empty() ? Extras{} : std::bit_cast<Extras>(chosen_[number]);
    return {static_cast<uint32_t>(first_ + number), extras.uv, extras.normal};
  }

  template <class T>
  Buffer<T> pick(const Buffer<T>& values, uint32_t Corner::*index) const {
    if (values.empty()) return {};
    Buffer<T> picked(count_ + spares_.size());
    std::atomic<bool> any_used = false;
    parallel_runs(picked.size(), 1 << 15, [&](size_t begin, size_t end) {
      bool used = false;
      for (size_t i = begin; i < end; ++i) {
        const uint32_t place = vertex(i).*index;
        picked[i] = place == Corner::none ? T(0) : values[place];
        used = used || place != Corner::none;
      }
      if (used) any_used = true;
    });
    return any_used ? std::move(picked) : Buffer<T>();
  }

  void fill_indices(Mesh& mesh) const {
    std::vector<size_t> starts{0};
    for (const Faces* list : lists_) {
      const size_t corners = list->positions.size();
      starts.push_back(starts.back() + (list->sizes.empty() ? corners : 3 * (corners - 2 * list->sizes.size())));
    }
    mesh.indices.resize(starts.back());
    parallel_for(lists_.size(), [&](size_t i) {
      Faces list = std::move(*lists_[i]);
      if (first_ != 0) {
        for (uint32_t& position : list.positions) position -= first_;
      }
      Buffer<uint32_t> triangles;
      size_t corner = 0;
      for (const uint32_t size : list.sizes) {
        triangulate(mesh.positions, std::span(list.positions).subspan(corner, size), triangles);
        corner += size;
      }
      std::ranges::copy(list.sizes.empty() ? list.positions : triangles, mesh.indices.data() + starts[i]);
    });
  }

  Lists lists_;
  uint32_t first_;
  size_t count_;
  Buffer<uint64_t> chosen_;  // Extras, for each position in the stretch. Empty if no corner has any.
  Buffer<Corner> spares_;
  std::vector<size_t> spares_before_;  // Each list, and the end.
};

}  // namespace

Mesh assemble(Mesh& pool, bool may_take, Lists lists) {
  uint32_t lowest = UINT32_MAX, highest = 0;
  size_t corners = 0;
  for (const Faces* list : lists) {
    lowest = std::min(lowest, list->lowest);
    highest = std::max(highest, list->highest);
    corners += list->positions.size();
  }
  const size_t stretch = size_t{highest} - lowest + 1;
  // Faces scattered thinly over the pool would bring along more vertices than they use.
  if (stretch > corners) return build_mesh(pool, join(lists));
  return Assembler(lists, lowest, stretch).build(pool, may_take);
}

}  // namespace farframe::obj
