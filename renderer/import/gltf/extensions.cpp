#include "renderer/import/gltf/extensions.h"

#include <algorithm>

#include "renderer/scene/text.h"

namespace farframe::gltf {
namespace {

constexpr std::string_view supported[] = {
    "EXT_mesh_gpu_instancing",    "EXT_meshopt_compression", "EXT_texture_webp",
    "KHR_draco_mesh_compression", "KHR_lights_punctual",     "KHR_mesh_quantization",
    "KHR_meshopt_compression",    "KHR_node_visibility",     "KHR_texture_transform"};

// Extensions are named for their subject. None with one of these words changes how vertices are stored.
constexpr std::string_view harmless_subjects[] = {
    "_texture", "_material",      "_light",     "_technique", "_blend",    "_shader",   "_animation",
    "_audio",   "_physics",       "_collision", "_xmp",       "_metadata", "_features", "_lod",
    "_rtc",     "_interactivity", "_node_",     "_splatting", "_outline",  "vrm"};

// These are either read, or only refine a core material that is drawn anyway.
bool is_material_layer(std::string_view name) {
  return name.starts_with("KHR_materials_") && name != "KHR_materials_common";
}

}  // namespace

void check_required_extensions(const Json& root, Warnings& warnings) {
  for (const Json& entry : root["extensionsRequired"].items()) {
    const std::string_view name = entry.text();
    if (std::ranges::count(supported, name) > 0 || is_material_layer(name)) continue;
    const std::string lower = lower_case(name);
    if (std::ranges::none_of(harmless_subjects,
                             [&](std::string_view word) { return lower.find(word) != lower.npos; })) {
      throw Error(ErrorCode::invalid_model,
                  "the glTF file needs the extension {}, which is not supported; export it without that", quote(name));
    }
    warnings.add("unsupported", "drew the glTF file without the extension {}, which it asks for", quote(name));
  }
}

}  // namespace farframe::gltf
