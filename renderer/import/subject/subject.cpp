#include "renderer/import/subject/subject.h"

#include <algorithm>

#include "renderer/geometry/submeshes.h"
#include "renderer/import/subject/primitives.h"

namespace farframe {
namespace {

// The parts that take the place of an instance, by its number.
using Replacements = std::map<size_t, std::vector<Part>>;

// Walks as flatten does. A node that is shared is copied only for the instances that change.
NodePtr with_replacements(const NodePtr& node, const Replacements& replacements, size_t& next_instance) {
  if (!node->visible || replacements.lower_bound(next_instance) == replacements.end()) return node;
  const size_t first = next_instance;
  Node copy = *node;
  copy.parts.clear();
  for (const Part& part : node->parts) {
    const auto found = part.mesh->primitive_count() > 0 ? replacements.find(next_instance++) : replacements.end();
    if (found == replacements.end()) {
      copy.parts.push_back(part);
    } else {
      copy.parts.insert(copy.parts.end(), found->second.begin(), found->second.end());
    }
  }
  for (NodePtr& child : copy.children) child = with_replacements(child, replacements, next_instance);
  return replacements.lower_bound(first)->first < next_instance ? share(std::move(copy)) : node;
}

// A mesh of the primitives that are not listed, and one of those that are. The list is in order.
std::pair<MeshPtr, MeshPtr> split_off(const Mesh& mesh, std::span<const uint32_t> listed) {
  std::vector<uint32_t> others;
  for (uint32_t number = 0, passed = 0; number < mesh.primitive_count(); ++number) {
    if (passed < listed.size() && listed[passed] == number) {
      ++passed;
    } else {
      others.push_back(number);
    }
  }
  Submeshes submeshes(mesh);
  Warnings known;
  return {submeshes.of(others, known), submeshes.of(listed, known)};
}

class SubjectSearch {
 public:
  SubjectSearch(Model& model, std::vector<Instance> instances) : model_(model), instances_(std::move(instances)) {}

  void run() {
    leave_out_unseen();
    leave_out_outliers();
    leave_out_shadow_planes();
    model_.sheet_normal = sheet_normal();
  }

 private:
  Part as_stray(size_t instance) const {
    return {instances_[instance].part->mesh, instances_[instance].part->material, true};
  }

  void replace(const Replacements& replacements) {
    if (replacements.empty()) return;
    size_t next_instance = 0;
    model_.root = with_replacements(model_.root, replacements, next_instance);
    instances_ = flatten(*model_.root);
  }

  void leave_out_unseen() {
    Replacements replacements;
    for (size_t i = 0; i < instances_.size(); ++i) {
      if (shows_nothing(instances_[i])) replacements[i] = {as_stray(i)};
    }
    if (replacements.size() < instances_.size()) replace(replacements);
  }

  void leave_out_outliers() {
    // Each split copies a mesh, and a small file can place one mesh in very many ways.
    constexpr size_t most_splits = 64;
    std::map<std::pair<const Mesh*, std::vector<uint32_t>>, std::pair<MeshPtr, MeshPtr>> splits;
    Replacements replacements;
    size_t count = 0;
    for (const auto& [i, numbers] : find_outliers(instances_)) {
      const MeshPtr& mesh = instances_[i].part->mesh;
      const MaterialPtr& material = instances_[i].part->material;
      count += numbers.size();
      if (numbers.size() == mesh->primitive_count()) {
        replacements[i] = {as_stray(i)};
        continue;
      }
      auto& [kept, strays] = splits[{mesh.get(), numbers}];
      if (splits.size() > most_splits) return;
      if (!kept) std::tie(kept, strays) = split_off(*mesh, numbers);
      replacements[i] = {{kept, material}, {strays, material, true}};
    }
    if (count > 0) {
      model_.warnings.add("outside_frame", "an automatic camera leaves out {} far from the rest of the model",
                          count == 1 ? "1 stray triangle, line or point that lies"
                                     : fmt::format("{} stray triangles, lines or points that lie", count));
    }
    replace(replacements);
  }

  void leave_out_shadow_planes() {
    Replacements replacements;
    for (const size_t i : find_shadow_planes(instances_, model_.up)) replacements[i] = {as_stray(i)};
    if (!replacements.empty())
      model_.warnings.add("outside_frame", "an automatic camera leaves out the wide, clear or shadowed ground");
    replace(replacements);
  }

  // Summed as vectors, the areas of a closed surface cancel. Those of a flat sheet don't, and half a ball keeps half.
  class AreaSum {
   public:
    void add(const PlacedPrimitive& primitive) {
      const glm::dvec3 area = primitive.area();
      total_ += length(area);
      if (is_one_sided(*primitive.owner)) one_sided_ += area;
    }
    std::optional<glm::dvec3> normal_if_above(double share) const {
      return length(one_sided_) > share * total_ ? std::optional(normalize(one_sided_)) : std::nullopt;
    }

   private:
    glm::dvec3 one_sided_{0};
    double total_ = 0;
  };

  static bool is_one_sided(const Instance& instance) {
    return instance.part->material && !instance.part->material->double_sided;
  }

  std::optional<glm::dvec3> sheet_normal() const {
    constexpr double least_share = 0.3;
    if (std::ranges::none_of(instances_, is_one_sided)) return std::nullopt;
    // A sample rules out most models.
    AreaSum sampled, all;
    for (const PlacedPrimitive& primitive : sample_primitives(instances_, 384)) sampled.add(primitive);
    if (!sampled.normal_if_above(0.7 * least_share)) return std::nullopt;
    for (const Instance& instance : instances_) {
      for (size_t i = 0; !instance.part->is_stray && i < instance.part->mesh->primitive_count(); ++i)
        all.add({instance, i});
    }
    return all.normal_if_above(least_share);
  }

  Model& model_;
  std::vector<Instance> instances_;
};

}  // namespace

void find_subject(Model& model, std::vector<Instance> instances) {
  SubjectSearch(model, std::move(instances)).run();
}

}  // namespace farframe
