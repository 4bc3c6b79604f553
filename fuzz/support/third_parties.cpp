// assimp and Draco have fuzzers of their own, and their faults would hide ours. With these defined, the linker leaves
// out the two files that call them.

#include "renderer/import/assimp/load.h"
#include "renderer/import/gltf/compression/draco.h"

namespace farframe {

assimp::ScenePtr assimp::load_scene(std::string_view /*bytes*/, const Format& format) {
  throw Error(ErrorCode::invalid_model, "{} is not fuzzed", format.name);
}

gltf::DracoGeometry::DracoGeometry(const Json& extension, const Bytes& /*packed*/, Budget& /*budget*/) {
  extension.fail("is not fuzzed");
}

std::optional<Buffer<uint32_t>> gltf::DracoGeometry::triangles() const {
  return is_mesh_ ? std::optional(Buffer<uint32_t>()) : std::nullopt;
}

gltf::Accessor gltf::DracoGeometry::attribute(const Json& id, size_t /*least_width*/, Budget& /*budget*/) const {
  id.fail("is not fuzzed");
}

}  // namespace farframe
