#include "server/worker/video/shared_poses.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace farframe {
namespace {

template <class T>
bool have_same_bytes(const Buffer<T>& a, const Buffer<T>& b) {
  return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0);
}

bool are_equal(const Mesh& a, const Mesh& b) {
  const auto settings = [](const Mesh& mesh) {
    return std::tie(mesh.primitive, mesh.origin, mesh.smooth_by_angle, mesh.crease_angle, mesh.is_drawn_as_given);
  };
  const auto same = [&](auto... arrays) { return (have_same_bytes(a.*arrays, b.*arrays) && ...); };
  return settings(a) == settings(b) &&
         same(&Mesh::positions, &Mesh::indices, &Mesh::normals, &Mesh::colors, &Mesh::tangents, &Mesh::edges,
              &Mesh::beads) &&
         have_same_bytes(a.uvs[0], b.uvs[0]) && have_same_bytes(a.uvs[1], b.uvs[1]);
}

bool are_equal(const EncodedImage& a, const EncodedImage& b) {
  return a.name == b.name && a.bytes.view() == b.bytes.view();
}

size_t hash_of(const Mesh& mesh) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(&mesh.bounds), sizeof mesh.bounds}) ^
         mesh.corner_count();
}

size_t hash_of(const EncodedImage& image) {
  return std::hash<std::string>()(image.name) ^ image.bytes.size();
}

// Finds, for a thing of the new reading, an equal one of the old.
template <class Thing>
class Twins {
 public:
  using Pointer = std::shared_ptr<const Thing>;

  void offer(const Pointer& old) {
    constexpr size_t most_alike = 8;
    if (!old) return;
    std::vector<Pointer>& alike = offered_[hash_of(*old)];
    if (alike.size() < most_alike && std::ranges::count(alike, old) == 0) alike.push_back(old);
  }

  Pointer twin_or_same(const Pointer& fresh) {
    Pointer& twin = found_[fresh.get()];
    if (twin || !fresh) return twin;
    const std::vector<Pointer>& alike = offered_[hash_of(*fresh)];
    const auto equal = std::ranges::find_if(alike, [&](const Pointer& old) { return are_equal(*old, *fresh); });
    return twin = equal == alike.end() ? fresh : *equal;
  }

 private:
  std::unordered_map<size_t, std::vector<Pointer>> offered_;
  std::unordered_map<const Thing*, Pointer> found_;
};

class Rebuilder {
 public:
  explicit Rebuilder(const Node& old_root) { offer(old_root); }

  NodePtr rebuild(const Node& node) {
    if (const auto known = nodes_.find(&node); known != nodes_.end()) return known->second;
    Node copy = node;
    for (Part& part : copy.parts) {
      part.mesh = meshes_.twin_or_same(part.mesh);
      if (part.material) part.material = rebuild(*part.material);
    }
    for (NodePtr& child : copy.children) child = rebuild(*child);
    return nodes_[&node] = share(std::move(copy));
  }

 private:
  void offer(const Node& node) {
    if (!offered_.insert(&node).second) return;
    for (const Part& part : node.parts) {
      meshes_.offer(part.mesh);
      if (!part.material || !offered_.insert(part.material.get()).second) continue;
      for (const Texture& texture : part.material->textures) images_.offer(texture.image);
    }
    for (const NodePtr& child : node.children) offer(*child);
  }

  MaterialPtr rebuild(const Material& material) {
    MaterialPtr& made = materials_[&material];
    if (made) return made;
    Material copy = material;
    for (Texture& texture : copy.textures) texture.image = images_.twin_or_same(texture.image);
    return made = std::make_shared<const Material>(std::move(copy));
  }

  Twins<Mesh> meshes_;
  Twins<EncodedImage> images_;
  std::unordered_set<const void*> offered_;
  std::unordered_map<const Node*, NodePtr> nodes_;
  std::unordered_map<const Material*, MaterialPtr> materials_;
};

ModelOptions without_pose(ModelOptions options) {
  options.time.reset();
  options.animation.reset();
  options.variant.reset();
  return options;
}

}  // namespace

SharedPoses::ModelPtr SharedPoses::share(const std::string& source, ModelOptions options, ModelPtr fresh) {
  const auto last = latest_.find(source);
  const ModelPtr old = last == latest_.end() ? nullptr : last->second.model.lock();
  if (old && old != fresh && last->second.options == without_pose(options)) {
    Model shared = *fresh;
    shared.root = Rebuilder(*old->root).rebuild(*fresh->root);
    fresh = std::make_shared<const Model>(std::move(shared));
  }
  note(source, std::move(options), fresh);
  return fresh;
}

void SharedPoses::note(const std::string& source, ModelOptions options, const ModelPtr& model) {
  std::erase_if(latest_, [](const auto& entry) { return entry.second.model.expired(); });
  latest_[source] = {without_pose(std::move(options)), model};
}

}  // namespace farframe
