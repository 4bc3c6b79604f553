#pragma once

#include "renderer/import/gltf/accessor.h"
#include "renderer/import/gltf/json.h"

namespace draco {
class PointCloud;
}

namespace farframe::gltf {

// The decoded data of one KHR_draco_mesh_compression object.
class DracoGeometry {
 public:
  DracoGeometry(const Json& extension, const Bytes& packed, Budget& budget);

  // Empty for a point cloud.
  std::optional<Buffer<uint32_t>> triangles() const;

  // `id` is a value in the extension's "attributes".
  Accessor attribute(const Json& id, size_t least_width, Budget& budget) const;

 private:
  std::shared_ptr<const draco::PointCloud> points_;
  bool is_mesh_ = false;
};

}  // namespace farframe::gltf
