#include <algorithm>

#include "base/text.h"
#include "renderer/import/gltf/steps.h"

namespace farframe::gltf {
namespace {

constexpr std::string_view supported[] = {"EXT_mesh_gpu_instancing",
                                          "EXT_meshopt_compression",
                                          "EXT_texture_webp",
                                          "KHR_draco_mesh_compression",
                                          "KHR_lights_punctual",
                                          "KHR_mesh_quantization",
                                          "KHR_meshopt_compression",
                                          "KHR_node_visibility",
                                          "KHR_texture_transform",
                                          "KHR_materials_anisotropy",
                                          "KHR_materials_clearcoat",
                                          "KHR_materials_emissive_strength",
                                          "KHR_materials_ior",
                                          "KHR_materials_iridescence",
                                          "KHR_materials_pbrSpecularGlossiness",
                                          "KHR_materials_sheen",
                                          "KHR_materials_specular",
                                          "KHR_materials_transmission",
                                          "KHR_materials_unlit",
                                          "KHR_materials_variants",
                                          "KHR_materials_volume",
                                          "KHR_materials_dispersion",
                                          "KHR_materials_diffuse_transmission"};

// Extensions are named for their subject. None with one of these words changes how vertices are stored.
constexpr std::string_view harmless_subjects[] = {
    "_texture", "_material",      "_light",     "_technique", "_blend",    "_shader",   "_animation",
    "_audio",   "_physics",       "_collision", "_xmp",       "_metadata", "_features", "_lod",
    "_rtc",     "_interactivity", "_node_",     "_splatting", "_outline",  "vrm"};

}  // namespace

void check_required_extensions(const Json& root, Warnings& warnings) {
  for (const Json& entry : root["extensionsRequired"].items()) {
    const std::string_view name = entry.text();
    if (std::ranges::count(supported, name) > 0) continue;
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
