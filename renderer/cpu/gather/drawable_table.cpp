#include "renderer/cpu/gather/drawable_table.h"

namespace farframe {

DrawableTable::DrawableTable(const Frame& frame, std::span<const Band> bands)
    : frame_(frame), generated_normals_(frame, bands) {
  records_.reserve(frame.surfaces.size());
  for (size_t i = 0; i < frame.surfaces.size(); ++i) {
    const Drawable& drawable = frame.list.drawables[i];
    const Surface& surface = frame.surfaces[i];
    const Mesh& mesh = *drawable.mesh;
    const ShadingGroup& group = frame.groups[surface.group];
    records_.push_back(
        {.first_id = drawable.first_id,
         .count = drawable.id_count(),
         .indices = mesh.indices.empty() ? nullptr : mesh.indices.data(),
         .positions = mesh.positions.data(),
         .normals = surface.normals == Surface::Normals::given ? mesh.normals.data() : surface.corner_normals,
         .creased = generated_normals_.of(i),
         .drawable = &drawable,
         .surface = &surface,
         .group = &group,
         .has_vertex_normals = surface.normals == Surface::Normals::given,
         .is_textured = group.is_textured(),
         .has_colors_or_uvs = group.has_point_colors || group.is_textured()});
  }
}

}  // namespace farframe
