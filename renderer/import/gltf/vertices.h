#pragma once

#include "renderer/import/gltf/compression/draco.h"
#include "renderer/import/gltf/storage.h"

namespace farframe::gltf {

// The vertices that one primitive uses, from plain accessors or from Draco. Every attribute is read in the same order.
class Vertices {
 public:
  // The primitive has a POSITION.
  Vertices(const Json& primitive, Storage& storage);

  bool has(std::string_view name) const { return static_cast<bool>(primitive_["attributes"][name]); }
  // Whether the indices are separate triangles, whatever the primitive's mode says.
  bool is_draco_mesh() const { return is_draco_mesh_; }
  // Empty means the vertices in order. They may be out of range.
  Buffer<uint32_t> take_indices() { return std::move(indices_); }

  Accessor attribute(std::string_view name, size_t least_width) const;
  Accessor morph_target(const Json& reference, size_t least_width) const {
    return storage_.accessor(reference, least_width, stored_count_);
  }
  template <class T>
  Buffer<T> read(const Accessor& accessor) const {
    return accessor.read<T>(selection_, storage_.budget());
  }

 private:
  void select_used();

  Json primitive_;
  Storage& storage_;
  std::optional<DracoGeometry> draco_;
  Json draco_attributes_;
  bool is_draco_mesh_ = false;
  size_t stored_count_ = 0;
  Buffer<uint32_t> indices_, selected_;
  Selection selection_;
};

}  // namespace farframe::gltf
