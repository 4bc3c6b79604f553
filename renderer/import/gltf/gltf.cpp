#include "renderer/import/gltf/container.h"
#include "renderer/import/gltf/steps.h"
#include "renderer/import/reader.h"

namespace farframe {
namespace {

void check_version(const gltf::Json& asset) {
  // Early exporters wrote the version as a number.
  const gltf::Json json = asset["version"];
  const std::string version = json.is_number() ? fmt::format("{:.1f}", json.number()) : std::string(json.text("2.0"));
  if (version != "2" && !version.starts_with("2.")) gltf::refuse_version(version);
}

}  // namespace

Model read_gltf(const ModelFile& file) {
  using namespace gltf;
  Model model{.unit = "meter"};
  Warnings& warnings = model.warnings;
  const Container container = open_container(file.bytes, warnings);
  simdjson::dom::parser parser;
  const Json root = Json::parse(container.json.view(), parser);
  check_version(root["asset"]);
  check_required_extensions(root, warnings);

  Companions companions(file.folder);
  Storage storage(root, file, container.binary, companions);
  Hierarchy hierarchy(root, warnings);
  animate(root, file.options, storage, hierarchy, model);

  Textures textures(root, file.path, storage, companions, warnings);
  Materials materials(root, textures, warnings);
  materials.choose_variant(root, file.options, model);
  Meshes meshes(root, storage, materials, warnings);
  model.root = build_scene(root, hierarchy, meshes, storage, warnings);
  model.cameras = read_cameras(root, hierarchy, warnings);
  model.lights = read_lights(root, hierarchy, warnings);
  return model;
}

}  // namespace farframe
