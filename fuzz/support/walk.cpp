#include "fuzz/support/walk.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/text.h"
#include "fuzz/support/files.h"
#include "fuzz/support/target.h"
#include "protocol/facts.h"
#include "protocol/problem.h"
#include "protocol/stream/server_messages.h"
#include "renderer/import/import.h"
#include "renderer/scene/shot.h"

namespace farframe::fuzz {
namespace {

void walk(const Mesh& mesh) {
  const size_t vertices = mesh.positions.size(), corners = mesh.corner_count();
  for (const size_t size :
       {mesh.normals.size(), mesh.uvs[0].size(), mesh.uvs[1].size(), mesh.colors.size(), mesh.tangents.size()}) {
    expect(size == 0 || size == vertices, "an attribute has a value for each vertex");
  }
  expect(corners % static_cast<size_t>(mesh.primitive) == 0, "every primitive is whole");
  expect(mesh.clusters.size() == divide_up(corners, Mesh::cluster_corners), "every corner is in a cluster");
  for (size_t corner = 0; corner < corners; ++corner) {
    expect(mesh.vertex_at(corner) < vertices, "an index names a vertex");
    expect(is_finite(mesh.position_at(corner)), "a vertex in use is finite");
  }
}

void walk(const Node& root) {
  const Contents contents(root);
  for (const Mesh* mesh : contents.meshes) {
    expect(mesh != nullptr, "a part has a mesh");
    walk(*mesh);
  }
  for (const Material* material : contents.materials) {
    expect(Material(*material) == *material, "a material holds no NaN");
    for (const Texture& texture : material->textures) {
      expect(texture.uv_set == 0 || texture.uv_set == 1, "a texture uses one of a mesh's two sets of UVs");
    }
  }
  for (const EncodedImage* image : contents.images) {
    expect(std::string(image->bytes.view()).size() == image->bytes.size(), "an image's bytes outlive the reader");
  }
}

void aim(const Scene& scene, const Warnings& warnings) {
  const Shot shot(scene);
  Json::parse(stream::loaded_message(0, {bounds_of(shot.instances), shot.camera, warnings}));
}

std::optional<std::string> last_of(const std::vector<std::string>& names) {
  return names.empty() ? std::nullopt : std::optional(names.back());
}

}  // namespace

void walk(const Scene& scene) {
  walk(scene.root);
  aim(scene, {});
}

void walk(const Model& model) {
  walk(*model.root);
  facts_as_text(model_facts(model));
  Scene scene{.root = {.children = {model.root}}};
  aim(scene, model.warnings);
  if (model.cameras.empty()) return;
  scene.settings.camera = model.cameras.back().camera;
  aim(scene, {});
}

void import_and_walk(const Bytes& file, const std::string& path, Folder& folder) {
  const Model model = import_model(file, path, {}, folder);
  walk(model);
  const ModelOptions options{.time = model.animations.empty() ? std::nullopt : std::optional(0.75),
                             .animation = last_of(model.animations),
                             .variant = last_of(model.variants),
                             .plate = last_of(model.plates)};
  if (options != ModelOptions()) walk(import_model(file, path, options, folder));
}

bool walk_if(bool (*is_format)(std::string_view text), std::string_view input, const std::string& path) {
  Files files(input);
  if (!is_format(decode_text(files.main).view())) return false;
  import_and_walk(files.main, path, files);
  return true;
}

}  // namespace farframe::fuzz
