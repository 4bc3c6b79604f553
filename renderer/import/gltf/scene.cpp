#include "renderer/import/gltf/steps.h"

namespace farframe::gltf {
namespace {

Skin pose_skin(const Json& json, Hierarchy& hierarchy, Storage& storage) {
  const std::vector<Json> joints = json["joints"].items();
  Buffer<glm::mat4> inverse_binds(joints.size(), glm::mat4(1));
  if (const Json reference = json["inverseBindMatrices"]) {
    inverse_binds =
        storage.accessor(reference, 16, joints.size()).read<glm::mat4>({0, joints.size()}, storage.budget());
  }
  Skin skin;
  for (size_t i = 0; i < joints.size(); ++i) {
    const glm::dmat4& joint = hierarchy.to_model(joints[i].index(hierarchy.size()));
    if (i == 0) skin.origin = joint[3];
    skin.joints.emplace_back(translation_matrix(-skin.origin) * joint * glm::dmat4(inverse_binds[i]));
  }
  return skin;
}

// The attributes of EXT_mesh_gpu_instancing.
class Instancing {
 public:
  Instancing(const Json& node, Storage& storage)
      : attributes_(node.extension("EXT_mesh_gpu_instancing")["attributes"]), storage_(storage) {
    for (const std::string_view name : {"TRANSLATION", "ROTATION", "SCALE"}) {
      if (attributes_[name]) count_ = std::max(count_.value_or(0), storage.accessor(attributes_[name], 3).count);
    }
  }

  // Unset for a node that is not instanced.
  std::optional<size_t> count() const { return count_; }

  void add_instances(const std::vector<Part>& parts, Node& parent, Warnings& warnings) const {
    const auto translations = read("TRANSLATION", glm::vec3(0)), scales = read("SCALE", glm::vec3(1));
    const auto rotations = read("ROTATION", glm::vec4(0, 0, 0, 1));
    for (size_t i = 0; i < *count_; ++i) {
      if (is_finite(translations[i]) && is_finite(rotations[i]) && is_finite(scales[i])) {
        const Pose pose{translations[i], rotations[i], scales[i]};
        parent.children.push_back(share({.transform = pose.matrix(), .parts = parts}));
      } else {
        warnings.add("invalid_part", "left out instances with a NaN or infinite transform");
      }
    }
  }

 private:
  template <class T>
  Buffer<T> read(std::string_view name, T fallback) const {
    if (!attributes_[name]) return Buffer<T>(*count_, fallback);
    const Accessor& accessor = storage_.accessor(attributes_[name], T::length(), *count_);
    return accessor.read<T>({0, *count_}, storage_.budget());
  }

  Json attributes_;
  Storage& storage_;
  std::optional<size_t> count_;
};

class SceneBuilder {
 public:
  SceneBuilder(const Json& root, Hierarchy& hierarchy, Meshes& meshes, Storage& storage, Warnings& warnings)
      : skins_(root["skins"].items()),
        hierarchy_(hierarchy),
        meshes_(meshes),
        storage_(storage),
        warnings_(warnings),
        slots_(hierarchy.size()) {}

  NodePtr build() {
    for (const size_t node : hierarchy_.drawn()) request_mesh(node);
    meshes_.decode();
    for (const size_t node : hierarchy_.drawn()) slots_[node].built = build_node(node);
    adopt(hierarchy_.roots(), root_);
    return share(std::move(root_));
  }

 private:
  struct Slot {
    const std::vector<Part>* parts = nullptr;
    bool is_skinned = false;
    NodePtr built;
  };

  // Null, with a warning, if the skin is faulty.
  const Skin* skin_of(const Json& reference) {
    const Skin* skin = nullptr;
    read_or_leave_out("a skin", warnings_, [&] {
      const auto [entry, is_new] = posed_skins_.try_emplace(reference.index(skins_.size()));
      if (is_new) entry->second = pose_skin(skins_[entry->first], hierarchy_, storage_);
      if (entry->second) skin = &*entry->second;
    });
    return skin;
  }

  void request_mesh(size_t node) {
    const Json& json = hierarchy_[node].json;
    if (!json["mesh"]) return;
    Deformation deformation{hierarchy_[node].pose.morph_weights, json["skin"] ? skin_of(json["skin"]) : nullptr};
    Slot& slot = slots_[node];
    slot.is_skinned = deformation.skin != nullptr;
    if (slot.is_skinned) deformation.node_to_model = hierarchy_.to_model(node);
    slot.parts = &meshes_.request(json["mesh"].index(meshes_.size()), std::move(deformation));
    const size_t copies = std::min(Instancing(json, storage_).count().value_or(1), limits::nodes + 1);
    placed_parts_ += copies * std::max<size_t>(1, slot.parts->size());
    if (placed_parts_ > limits::nodes) {
      throw Error(ErrorCode::limit_exceeded, "the glTF file places more than {} meshes, counting each instance",
                  limits::nodes);
    }
  }

  void add_mesh(size_t node, Node& holder) {
    const Instancing instancing(hierarchy_[node].json, storage_);
    if (instancing.count()) {
      instancing.add_instances(*slots_[node].parts, holder, warnings_);
    } else {
      holder.parts = *slots_[node].parts;
    }
  }

  NodePtr build_node(size_t index) {
    const Hierarchy::Entry& entry = hierarchy_[index];
    Node node{.name = std::string(entry.json["name"].text("")), .transform = entry.pose.matrix()};
    if (node.name.empty() && slots_[index].parts) node.name = meshes_.name_of(entry.json["mesh"].index(meshes_.size()));
    if (slots_[index].is_skinned) {
      // Its joints have already put it in model space.
      Node skinned{.name = node.name};
      add_mesh(index, skinned);
      root_.children.push_back(share(std::move(skinned)));
    } else if (slots_[index].parts) {
      add_mesh(index, node);
    }
    adopt(entry.children, node);
    return node.parts.empty() && node.children.empty() ? nullptr : share(std::move(node));
  }

  void adopt(const std::vector<size_t>& children, Node& parent) const {
    for (const size_t child : children) {
      if (slots_[child].built) parent.children.push_back(slots_[child].built);
    }
  }

  std::vector<Json> skins_;
  Hierarchy& hierarchy_;
  Meshes& meshes_;
  Storage& storage_;
  Warnings& warnings_;
  std::vector<Slot> slots_;
  std::map<size_t, std::optional<Skin>> posed_skins_;
  size_t placed_parts_ = 0;
  Node root_;
};

// For a file that is only a library of meshes.
NodePtr gather_all_meshes(Meshes& meshes) {
  std::vector<const std::vector<Part>*> lists;
  for (size_t mesh = 0; mesh < meshes.size(); ++mesh) lists.push_back(&meshes.request(mesh, {}));
  meshes.decode();
  Node root;
  for (size_t mesh = 0; mesh < lists.size(); ++mesh)
    root.children.push_back(share({.name = meshes.name_of(mesh), .parts = *lists[mesh]}));
  return share(std::move(root));
}

}  // namespace

NodePtr build_scene(const Json& root, Hierarchy& hierarchy, Meshes& meshes, Storage& storage, Warnings& warnings) {
  if (hierarchy.size() == 0) return gather_all_meshes(meshes);
  return SceneBuilder(root, hierarchy, meshes, storage, warnings).build();
}

}  // namespace farframe::gltf
