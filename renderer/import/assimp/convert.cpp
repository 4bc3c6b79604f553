#include "renderer/import/assimp/convert.h"

#include "renderer/import/assimp/meshes.h"
#include "renderer/import/dcc/scene.h"

namespace farframe::assimp {
namespace {

class Converter {
 public:
  Converter(const aiScene& scene, const Format& format, const ModelFile& file)
      : scene_(scene),
        format_(format),
        materials_(convert_materials(scene, format, file, model_.warnings)),
        parts_(scene.mNumMeshes) {}

  Model run() {
    locate(*scene_.mRootNode, glm::dmat4(1), 0);
    Node root;
    add_node(*scene_.mRootNode, root);
    root.children.insert(root.children.end(), skinned_.begin(), skinned_.end());
    model_.root = share(std::move(root));
    for (const aiCamera* camera : std::span(scene_.mCameras, scene_.mNumCameras)) add_camera(*camera);
    return std::move(model_);
  }

 private:
  glm::dmat4 local_transform(const aiNode& node) const {
    return &node == scene_.mRootNode && format_.root_converts ? glm::dmat4(1) : to_matrix(node.mTransformation);
  }

  void locate(const aiNode& node, const glm::dmat4& parent, size_t depth) {
    dcc::check_depth(depth);
    const glm::dmat4 world = parent * local_transform(node);
    places_.try_emplace(view(node.mName), world);
    for (const aiNode* child : std::span(node.mChildren, node.mNumChildren)) locate(*child, world, depth + 1);
  }

  void add_node(const aiNode& source, Node& parent) {
    Node node{.name = std::string(view(source.mName)), .transform = local_transform(source)};
    for (const unsigned mesh : std::span(source.mMeshes, source.mNumMeshes)) add_mesh(mesh, source, node);
    for (const aiNode* child : std::span(source.mChildren, source.mNumChildren)) add_node(*child, node);
    if (!node.parts.empty() || !node.children.empty()) parent.children.push_back(share(std::move(node)));
  }

  void add_mesh(unsigned index, const aiNode& source, Node& node) {
    if (index >= scene_.mNumMeshes)
      throw Error(ErrorCode::invalid_model, "a node names a mesh that the file does not have");
    const aiMesh& mesh = *scene_.mMeshes[index];
    if (!parts_[index]) {
      const MaterialPtr material = mesh.mMaterialIndex < materials_.size() ? materials_[mesh.mMaterialIndex] : nullptr;
      Mesh vertices = convert_vertices(mesh, material.get());
      if (mesh.HasBones()) apply_skin(vertices, mesh, places_, places_[view(source.mName)]);
      parts_[index].emplace();
      for (Mesh& piece : apply_faces(std::move(vertices), mesh))
        parts_[index]->push_back({finish_mesh(std::move(piece), model_.warnings), material});
      // Its bones put a skinned mesh in its place, whichever node holds it.
      if (mesh.HasBones()) skinned_.push_back(share({.name = node.name, .parts = *parts_[index]}));
    }
    if (!mesh.HasBones()) node.parts.insert(node.parts.end(), parts_[index]->begin(), parts_[index]->end());
  }

  void add_camera(const aiCamera& source) {
    const auto place = places_.find(view(source.mName));
    if (place == places_.end()) return;
    const glm::dmat4& world = place->second;
    // mPosition is not added: where an importer sets it, the node holds it too.
    dcc::add_camera(view(source.mName),
                    dcc::perspective_lens(glm::degrees(source.mHorizontalFOV), true, source.mAspect), world[3],
                    glm::dmat3(world) * glm::dvec3(to_vector(source.mLookAt)),
                    glm::dmat3(world) * glm::dvec3(to_vector(source.mUp)), model_);
  }

  const aiScene& scene_;
  const Format& format_;
  Model model_;
  std::vector<MaterialPtr> materials_;
  std::vector<std::optional<std::vector<Part>>> parts_;  // For each mesh, once it is used.
  std::vector<NodePtr> skinned_;
  Places places_;
};

}  // namespace

Model convert(const aiScene& scene, const Format& format, const ModelFile& file) {
  return Converter(scene, format, file).run();
}

}  // namespace farframe::assimp
