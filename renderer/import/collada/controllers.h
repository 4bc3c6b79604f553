#pragma once

#include "renderer/import/collada/document.h"

namespace farframe::collada {

// The transform to the world of each node in the scene. One that is instanced has that of its first instance.
using Places = std::unordered_map<const Element*, glm::dmat4>;

// What an <instance_geometry> or an <instance_controller> leads to. The skin and the morph may be absent.
struct Controlled {
  const Element *geometry = &Element::none, *skin = &Element::none, *morph = &Element::none;
};

Controlled follow_instance(const Element& instance, const Document& document);

// The points with the targets of a <morph> blended in. Empty if none has any weight.
Buffer<glm::dvec3> morph_points(const Element& morph, const Buffer<glm::dvec3>& points, Document& document,
                                Warnings& warnings);

// Poses the skins of one scene.
class Skins {
 public:
  // `nodes` are in the order of the scene.
  Skins(std::span<const Element* const> nodes, const Places& places, Document& document, Warnings& warnings);

  // `holder` is the transform of the node that has the `instance`.
  dcc::Skin pose(const Element& skin, const Element& instance, const glm::dmat4& holder, size_t points);

 private:
  using NodesBySid = std::unordered_map<std::string_view, const Element*>;

  const NodesBySid& skeleton(const Element& root);
  const Element& find_joint(std::string_view name, std::span<const NodesBySid* const> skeletons) const;

  const Places& places_;
  Document& document_;
  Warnings& warnings_;
  NodesBySid scene_;
  std::map<const Element*, NodesBySid> skeletons_;
};

// From sixteen numbers by rows. The identity if there are fewer.
glm::dmat4 to_matrix(std::span<const double> numbers);

}  // namespace farframe::collada
