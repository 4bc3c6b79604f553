#include "renderer/import/collada/controllers.h"

#include <algorithm>

#include <glm/gtc/type_ptr.hpp>

#include "renderer/import/collada/geometry.h"

namespace farframe::collada {
namespace {

void gather_sids(const Element& node, std::unordered_map<std::string_view, const Element*>& nodes,
                 UnpackBudget& budget) {
  budget.spend(sizeof(Element));
  nodes.try_emplace(node.attribute("sid"), &node);
  for (const Element* child : node.all("node")) gather_sids(*child, nodes, budget);
}

}  // namespace

glm::dmat4 to_matrix(std::span<const double> numbers) {
  if (numbers.size() < 16) return glm::dmat4(1);
  // The last row of a placement says nothing, and some programs leave it at zero.
  return glm::dmat4(glm::dmat4x3(transpose(glm::make_mat4(numbers.data()))));
}

Controlled follow_instance(const Element& instance, const Document& document) {
  constexpr int longest_chain = 8;
  Controlled found;
  std::string_view url = instance.attribute("url");
  for (int step = 0; step < longest_chain && instance.name == "instance_controller"; ++step) {
    const Element& controller = document.find("controller", url);
    const Element& control = controller["skin"] ? controller["skin"] : controller["morph"];
    if (!control || &control == found.skin || &control == found.morph) break;
    (control.name == "skin" ? found.skin : found.morph) = &control;
    url = control.attribute("source");
    if (url.starts_with('#') && document.find("geometry", url).attribute("id") == url.substr(1)) break;
  }
  found.geometry = &document.find("geometry", url);
  return found;
}

Buffer<glm::dvec3> morph_points(const Element& morph, const Buffer<glm::dvec3>& points, Document& document,
                                Warnings& warnings) {
  const std::vector<std::string_view> targets = document.words(Document::input(morph["targets"], "MORPH_TARGET"));
  const Buffer<double>& weights = *document.table(Document::input(morph["targets"], "MORPH_WEIGHT")).numbers;
  const bool is_relative = morph.attribute("method") == "RELATIVE";
  Buffer<glm::dvec3> morphed;
  for (size_t i = 0; i < std::min(targets.size(), weights.size()); ++i) {
    if (weights[i] == 0) continue;
    const Buffer<glm::dvec3> target = read_points(document.find("geometry", targets[i]), document);
    if (target.size() != points.size()) {
      warnings.add("invalid_part", "left out morph targets that do not fit their meshes");
      continue;
    }
    if (morphed.empty()) morphed = points;
    for (size_t k = 0; k < points.size(); ++k)
      morphed[k] += weights[i] * (is_relative ? target[k] : target[k] - points[k]);
  }
  return morphed;
}

Skins::Skins(std::span<const Element* const> nodes, const Places& places, Document& document, Warnings& warnings)
    : places_(places), document_(document), warnings_(warnings) {
  for (const Element* node : nodes) scene_.try_emplace(node->attribute("sid"), node);
}

const Skins::NodesBySid& Skins::skeleton(const Element& root) {
  const auto [entry, is_new] = skeletons_.try_emplace(&root);
  if (is_new) gather_sids(root, entry->second, document_.budget());
  return entry->second;
}

// A joint's name should be a sid within the instance's skeletons. Exporters also use ids and names, and give no
// skeleton.
const Element& Skins::find_joint(std::string_view name, std::span<const NodesBySid* const> skeletons) const {
  document_.budget().spend(skeletons.size());
  for (const NodesBySid* nodes : skeletons) {
    if (const auto found = nodes->find(name); found != nodes->end()) return *found->second;
  }
  return document_.find("node", name);
}

dcc::Skin Skins::pose(const Element& skin, const Element& instance, const glm::dmat4& holder, size_t points) {
  const Element &weighting = skin["vertex_weights"], &joint_input = Document::input(skin["joints"], "JOINT");
  std::vector<const NodesBySid*> skeletons;
  if (document_.array_of(document_.find_source("source", joint_input)).name != "IDREF_array") {
    for (const Element* root : instance.all("skeleton"))
      skeletons.push_back(&skeleton(document_.find("node", root->text)));
    skeletons.push_back(&scene_);
  }
  const glm::dmat4 bind_shape = to_matrix(document_.numbers(skin["bind_shape_matrix"]));
  const std::span<const double> inverse_binds =
      *document_.table(Document::input(skin["joints"], "INV_BIND_MATRIX")).numbers;
  std::vector<std::optional<glm::dmat4>> joints;
  for (const std::string_view name : document_.words(joint_input)) {
    document_.budget().spend(sizeof(glm::dmat4));
    const glm::dmat4 inverse_bind =
        to_matrix(inverse_binds.subspan(std::min(16 * joints.size(), inverse_binds.size())));
    const auto place = places_.find(&find_joint(name, skeletons));
    if (place == places_.end())
      warnings_.add("invalid_part", "left out the weights of joints that are not in the scene");
    joints.push_back(place == places_.end() ? std::nullopt : std::optional(place->second * inverse_bind * bind_shape));
  }

  // Each point has a count of rows, and each row has the indices of a joint and of a weight.
  const Element& weight_input = Document::input(weighting, "WEIGHT");
  const size_t joint_column = whole_number(Document::input(weighting, "JOINT"), "offset");
  const size_t weight_column = whole_number(weight_input, "offset"), width = std::max(joint_column, weight_column) + 1;
  const Buffer<double>& weights = *document_.table(weight_input).numbers;
  const Buffer<double> counts = document_.numbers(weighting["vcount"]), rows = document_.numbers(weighting["v"]);
  document_.budget().spend(points * sizeof(glm::dmat4));
  dcc::Skin posed(points, holder * bind_shape);
  for (size_t point = 0, at = 0; point < counts.size(); ++point) {
    for (size_t left = dcc::to_index(counts[point]); left > 0 && at + width <= rows.size(); --left, at += width) {
      const size_t joint = dcc::to_index(rows[at + joint_column]), weight = dcc::to_index(rows[at + weight_column]);
      if (joint < joints.size() && joints[joint] && weight < weights.size())
        posed.pull(point, weights[weight], *joints[joint]);
    }
  }
  return posed;
}

}  // namespace farframe::collada
