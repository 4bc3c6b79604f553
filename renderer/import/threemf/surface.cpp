#include "renderer/import/threemf/surface.h"

#include <algorithm>

#include "base/limits.h"
#include "renderer/import/threemf/paint.h"

namespace farframe::threemf {
namespace {

// Triangles of one volume, up to `end`.
struct Run {
  size_t end;
  VolumeRole role = VolumeRole::solid;
  uint32_t filament = 0;
  std::string_view name;
};

// Covers every triangle once, whatever gaps or overlaps the volumes have.
std::vector<Run> runs_of(std::span<const Volume> volumes, size_t triangles) {
  std::vector<const Volume*> sorted;
  for (const Volume& volume : volumes) {
    if (volume.first_triangle < triangles && volume.last_triangle != none) sorted.push_back(&volume);
  }
  std::ranges::stable_sort(sorted, {}, &Volume::first_triangle);
  std::vector<Run> runs;
  const auto extend = [&](const Run& run) {
    if (run.end > (runs.empty() ? 0 : runs.back().end)) runs.push_back(run);
  };
  for (const Volume* volume : sorted) {
    extend({volume->first_triangle});
    extend({std::min(triangles, size_t{volume->last_triangle} + 1), volume->role, volume->filament, volume->name});
  }
  extend({triangles});
  return runs;
}

void check_indices(std::span<const uint32_t> indices, size_t vertices) {
  const auto wrong = std::ranges::find_if(indices, [&](uint32_t index) { return index >= vertices; });
  if (wrong == indices.end()) return;
  throw Error(ErrorCode::invalid_model, "index {} is past the end of a mesh with {} vertices", *wrong, vertices);
}

// Each digit of paint may become a triangle.
void check_paint_size(std::span<const PaintedTriangle> painted) {
  size_t digits = 0;
  for (const PaintedTriangle& triangle : painted) digits += triangle.code.size();
  if (digits > limits::primitives) {
    throw Error(ErrorCode::limit_exceeded, "its paint has more than {} pieces", limits::primitives);
  }
}

class SurfaceBuilder {
 public:
  SurfaceBuilder(Object& object, Palette& palette, const Filaments& filaments, Warnings& warnings)
      : object_(object),
        geometry_(std::exchange(object.geometry, {})),
        palette_(palette),
        filaments_(filaments),
        warnings_(warnings) {}

  std::vector<Body> build(std::span<const Volume> volumes) {
    std::vector<Run> runs = runs_of(volumes, geometry_.triangle_count());
    if (runs.empty() && !object_.beams.empty()) runs.push_back({0});
    for (const Run& run : runs) {
      const Swatch* swatch = swatches_of({})[0];
      bodies_.push_back(
          {{.name = std::string(run.name)}, swatch && swatch->uniform ? swatch->uniform : material_of(run), run.role});
    }
    if (!object_.beams.empty()) add_beams();
    if (geometry_.triangle_count() > 0) add_triangles(runs);
    std::erase_if(bodies_, [&](const Body& body) { return !keep_volume(body.role, warnings_); });
    return std::move(bodies_);
  }

 private:
  // Triangles of one body and one material.
  struct Batch {
    size_t body;
    MaterialPtr material;
    FaceList faces;
  };

  void add_triangles(const std::vector<Run>& runs) {
    if (runs.size() == 1 && geometry_.properties.empty() && geometry_.painted.empty()) {
      if (runs[0].role == VolumeRole::modifier) return;
      const Swatch* swatch = swatches_of({})[0];
      if (!swatch || swatch->uniform) return add_part({.indices = std::move(geometry_.corners)}, bodies_[0].core);
    }
    check_indices(geometry_.corners, geometry_.vertices.size());
    check_paint_size(geometry_.painted);
    sort_triangles(runs);
    palette_.set_vertices(geometry_.vertices);
    for (auto& [body, material, faces] : batches_) {
      bodies_[body].node.parts.push_back({finish_mesh(palette_.build(std::exchange(faces, {})), warnings_), material});
    }
  }

  void add_part(Mesh mesh, const MaterialPtr& material) {
    set_positions(mesh, geometry_.vertices);
    bodies_[0].node.parts.push_back({finish_mesh(std::move(mesh), warnings_), material});
  }

  void add_beams() {
    warnings_.add("simplified_beams", "drew the beams of a lattice as lines");
    const Swatch* swatch = swatches_of({})[0];
    add_part({.primitive = Primitive::lines, .indices = std::move(object_.beams)}, swatch ? swatch->uniform : nullptr);
  }

  MaterialPtr material_of(const Run& run) const { return run.filament == 0 ? nullptr : filaments_[run.filament]; }

  // For each corner. All are null if the triangle has no property that exists.
  std::array<const Swatch*, 3> swatches_of(const PropertyUse& use) {
    const uint32_t group = use.group == none ? object_.group : use.group;
    if (group == none) return {};
    if (group != group_) swatches_ = palette_.swatches(group_ = group);
    uint32_t first = use.entries[0];
    if (first == none) first = group == object_.group && object_.entry != none ? object_.entry : 0;
    std::array<const Swatch*, 3> found{};
    for (size_t i = 0; i < 3; ++i) {
      const uint32_t entry = use.entries[i] == none || use.entries[0] == none ? first : use.entries[i];
      if (entry >= swatches_.size()) {
        if (!std::exchange(warned_, true)) {
          warnings_.add("missing_property", "drew no colour for triangles that name a missing property of group {}",
                        group);
        }
        return {};
      }
      found[i] = &swatches_[entry];
    }
    return found;
  }

  void sort_triangles(const std::vector<Run>& runs) {
    auto painted = geometry_.painted.begin();
    size_t triangle = 0;
    for (const Run& run : runs) {
      body_ = &run - runs.data();
      places_.clear();
      if (run.role == VolumeRole::modifier) triangle = run.end;
      const MaterialPtr plain = material_of(run);
      for (; triangle < run.end; ++triangle) {
        const uint32_t* at = &geometry_.corners[3 * triangle];
        const std::array corners{at[0], at[1], at[2]};
        const auto swatches =
            swatches_of(triangle < geometry_.properties.size() ? geometry_.properties[triangle] : PropertyUse());
        const bool uniform =
            !swatches[0] || (swatches[0]->uniform && swatches[0] == swatches[1] && swatches[0] == swatches[2]);
        const MaterialPtr& base = swatches[0] && swatches[0]->uniform ? swatches[0]->uniform : plain;
        while (painted != geometry_.painted.end() && painted->triangle < triangle) ++painted;
        if (painted != geometry_.painted.end() && painted->triangle == triangle) {
          if (add_painted(*painted, corners, base)) continue;
        }
        if (uniform) {
          add_plain(corners, base);
          continue;
        }
        Buffer<Corner>& batch = batch_for(swatches[0]->varying);
        for (size_t i = 0; i < 3; ++i) batch.push_back({corners[i], swatches[i]->uv, swatches[i]->color});
      }
    }
  }

  bool add_painted(const PaintedTriangle& paint, const std::array<uint32_t, 3>& corners, const MaterialPtr& unpainted) {
    if (!decode_paint(paint, corners, geometry_.vertices, patches_)) {
      warnings_.add({"invalid_paint", "left out paint that could not be read"});
      return false;
    }
    for (const Patch& patch : patches_)
      add_plain(patch.corners, patch.filament ? filaments_[patch.filament] : unpainted);
    return true;
  }

  void add_plain(const std::array<uint32_t, 3>& corners, const MaterialPtr& material) {
    Buffer<Corner>& batch = batch_for(material);
    for (const uint32_t corner : corners) batch.push_back({corner});
  }

  Buffer<Corner>& batch_for(const MaterialPtr& material) {
    const auto [place, is_new] = places_.try_emplace(material.get(), batches_.size());
    if (is_new) batches_.push_back({body_, material});
    return batches_[place->second].faces.corners;
  }

  Object& object_;
  Geometry geometry_;
  Palette& palette_;
  const Filaments& filaments_;
  Warnings& warnings_;

  std::vector<Body> bodies_;  // One for each run.
  std::vector<Batch> batches_;
  size_t body_ = 0;  // That is being sorted, and the places of its batches.
  std::map<const Material*, size_t> places_;
  std::vector<Patch> patches_;
  uint32_t group_ = none;  // The group last used, and its swatches.
  std::span<const Swatch> swatches_;
  bool warned_ = false;
};

}  // namespace

Filaments::Filaments(std::span<const std::optional<Color>> colors) : materials_(1) {
  for (const std::optional<Color>& color : colors) {
    materials_.push_back(color ? std::make_shared<const Material>(Material{.color = color}) : nullptr);
  }
  if (!colors.empty()) materials_[0] = materials_[1];
}

bool keep_volume(VolumeRole role, Warnings& warnings) {
  if (role == VolumeRole::modifier)
    warnings.add("modifier_volume", "left out a modifier, support blocker or support enforcer");
  return role != VolumeRole::modifier;
}

std::vector<Body> build_surface(Object& object, std::span<const Volume> volumes, Palette& palette,
                                const Filaments& filaments, Warnings& warnings) {
  return SurfaceBuilder(object, palette, filaments, warnings).build(volumes);
}

}  // namespace farframe::threemf
