#include "renderer/import/assimp/convert.h"

#include <cmath>
#include <map>

#include "renderer/import/assimp/materials.h"
#include "renderer/import/assimp/meshes.h"
#include "renderer/import/assimp/node_graph.h"

namespace farframe::assimp {
namespace {

// The FBX importer spreads a node's pivots and offsets over a chain of helper nodes.
bool is_helper(const aiNode& node, std::string_view kind = "") {
  return node.mNumMeshes == 0 && view(node.mName).find(fmt::format("_$AssimpFbx$_{}", kind)) != std::string_view::npos;
}

// The part of an FBX node's transform that moves its mesh alone.
glm::dmat4 geometric_transform(const aiNode& node) {
  glm::dmat4 transform(1);
  for (const aiNode* above = node.mParent;
       above && is_helper(*above, "Geometric") && !view(above->mName).ends_with("Inverse"); above = above->mParent) {
    transform = to_matrix(above->mTransformation) * transform;
  }
  return transform;
}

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
    add_node(*scene_.mRootNode, glm::dmat4(1), root);
    root.children.insert(root.children.end(), skinned_.begin(), skinned_.end());
    model_.root = share(std::move(root));
    for (const aiCamera* camera : std::span(scene_.mCameras, scene_.mNumCameras)) add_camera(*camera);
    return std::move(model_);
  }

 private:
  glm::dmat4 local_transform(const aiNode& node) const {
    return &node == scene_.mRootNode && format_.root_converts ? glm::dmat4(1) : to_matrix(node.mTransformation);
  }

  static bool is_hidden(const aiNode& node) { return metadata<float>(node.mMetaData, "Visibility") == 0.f; }

  void locate(const aiNode& node, const glm::dmat4& parent, size_t depth) {
    // A node has under twenty helpers, but a file can give any node a helper's name.
    check_depth(depth / 20);
    const glm::dmat4 world = parent * local_transform(node);
    places_.try_emplace(view(node.mName), world);
    any_shown_ = any_shown_ || (node.mNumMeshes > 0 && !is_hidden(node));
    for (const aiNode* child : std::span(node.mChildren, node.mNumChildren))
      locate(*child, world, depth + (is_helper(*child) ? 1 : 20));
  }

  // `carried` is the transform of the helpers between `source` and `parent`.
  void add_node(const aiNode& source, const glm::dmat4& carried, Node& parent) {
    const std::span children(source.mChildren, source.mNumChildren);
    Node node{.name = std::string(view(source.mName)), .transform = carried * local_transform(source)};
    if (is_helper(source)) {
      for (const aiNode* child : children) add_node(*child, node.transform, parent);
      return;
    }
    if (source.mNumMeshes > 0 && any_shown_ && is_hidden(source)) {
      model_.warnings.add("hidden", "left out meshes that the file marks as hidden");
    } else {
      for (const unsigned mesh : std::span(source.mMeshes, source.mNumMeshes)) add_mesh(mesh, source, node);
    }
    for (const aiNode* child : children) add_node(*child, glm::dmat4(1), node);
    if (!node.parts.empty() || !node.children.empty()) parent.children.push_back(share(std::move(node)));
  }

  void add_mesh(unsigned index, const aiNode& source, Node& node) {
    if (index >= scene_.mNumMeshes)
      throw Error(ErrorCode::invalid_model, "a node names a mesh that the file does not have");
    const aiMesh& mesh = *scene_.mMeshes[index];
    if (!parts_[index]) {
      const MaterialPtr material = mesh.mMaterialIndex < materials_.size() ? materials_[mesh.mMaterialIndex] : nullptr;
      Mesh vertices = convert_vertices(mesh, material.get());
      if (mesh.HasBones())
        apply_skin(vertices, mesh, places_, places_[view(source.mName)], geometric_transform(source));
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
    const glm::dmat4 pose = look_along(world[3], glm::dmat3(world) * glm::dvec3(to_vector(source.mLookAt)),
                                       glm::dmat3(world) * glm::dvec3(to_vector(source.mUp)));
    if (!is_finite(pose[0] + pose[1] + pose[2] + pose[3])) return;
    Camera camera{.pose = pose};
    const double fov =
        glm::degrees(2 * std::atan(std::tan(source.mHorizontalFOV / 2.0) / (source.mAspect > 0 ? source.mAspect : 1)));
    if (fov >= 1 && fov < 179) camera.fov = fov;
    model_.cameras.push_back({std::string(view(source.mName)), camera});
  }

  const aiScene& scene_;
  const Format& format_;
  Model model_;
  std::vector<MaterialPtr> materials_;
  std::vector<std::optional<std::vector<Part>>> parts_;  // For each mesh, once it is used.
  std::vector<NodePtr> skinned_;
  Places places_;
  bool any_shown_ = false;
};

}  // namespace

Model convert(const aiScene& scene, const Format& format, const ModelFile& file) {
  return Converter(scene, format, file).run();
}

std::string unit_name(double meters) {
  constexpr std::pair<double, const char*> units[] = {{1e-6, "micron"},   {1e-3, "millimeter"}, {0.01, "centimeter"},
                                                      {0.1, "decimeter"}, {0.0254, "inch"},     {0.3048, "foot"},
                                                      {0.9144, "yard"},   {1, "meter"},         {1000, "kilometer"}};
  for (const auto& [length, name] : units) {
    if (std::abs(meters / length - 1) < 1e-4) return name;
  }
  return "";
}

}  // namespace farframe::assimp
