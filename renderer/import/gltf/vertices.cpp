#include "renderer/import/gltf/vertices.h"

namespace farframe::gltf {

Vertices::Vertices(const Json& primitive, Storage& storage) : primitive_(primitive), storage_(storage) {
  std::optional<Buffer<uint32_t>> indices;
  if (const Json extension = primitive.extension("KHR_draco_mesh_compression")) {
    indices = draco_.emplace(extension, storage.view(extension["bufferView"]), storage.budget()).triangles();
    draco_attributes_ = extension["attributes"];
    is_draco_mesh_ = indices.has_value();
  } else if (const Json reference = primitive["indices"]) {
    indices = storage.accessor(reference, 1).read_indices(storage.budget());
  }
  selection_.count = stored_count_ = attribute("POSITION", 3).count;
  if (!indices) return;
  indices_ = std::move(*indices);
  if (indices_.empty()) {
    selection_.count = 0;
  } else if (indices_.size() < stored_count_) {
    select_used();
  }
}

Accessor Vertices::attribute(std::string_view name, size_t least_width) const {
  const Json reference = primitive_["attributes"][name], draco_id = draco_attributes_[name];
  if (!draco_id) return storage_.accessor(reference, least_width, stored_count_);
  Accessor accessor = draco_->attribute(draco_id, least_width, storage_.budget());
  if (accessor.count < stored_count_) draco_id.fail("has fewer elements than there are positions");
  accessor.normalized = storage_.accessor_json(reference)["normalized"].flag(false);
  return accessor;
}

// Some exporters give all primitives one long list of vertices. Copying it for each would take quadratic memory.
void Vertices::select_used() {
  const auto [lowest, highest] = std::ranges::minmax(indices_);
  if (highest >= stored_count_) {
    primitive_["indices"].fail(fmt::format("holds {}, but there are only {} vertices", highest, stored_count_));
  }
  if (highest - lowest < indices_.size()) {
    selection_ = {lowest, size_t{highest} - lowest + 1};
    for (uint32_t& index : indices_) index -= lowest;
  } else {
    selected_.swap(indices_);
    selection_ = {.count = selected_.size(), .list = selected_};
  }
}

}  // namespace farframe::gltf
