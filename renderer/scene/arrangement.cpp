#include "renderer/scene/arrangement.h"

#include <algorithm>
#include <map>

#include "renderer/scene/finish.h"

namespace farframe {
namespace {

// A highlighted part is drawn twice: solid in the highlight's colour, and as a ghost that no depth test hides.
struct HighlightMaterials {
  MaterialPtr solid, ghost;
};

HighlightMaterials highlight_materials(const Part& part) {
  Material solid = finished_material(part.material.get(), Finish::matte, from_srgb8(0xff, 0x7a, 0x1a));
  solid.roughness = 0.5f;
  if (!takes_finish(*part.mesh)) solid.shading = Shading::unlit;
  Material ghost = solid;
  ghost.shading = Shading::unlit;
  ghost.alpha_mode = AlphaMode::automatic;
  ghost.opacity = 0.28f;
  ghost.depth_test = false;
  ghost.double_sided = true;
  return {std::make_shared<const Material>(solid), std::make_shared<const Material>(ghost)};
}

class Arranger {
 public:
  Arranger(const Node& root, const Arrangement& wanted)
      : wanted_(wanted), centre_(wanted.explode > 0 ? explosion_centre(root) : glm::dvec3(0)) {}

  // What a part takes from those above it.
  struct Above {
    bool is_hidden = false, is_chosen = false, is_highlighted = false;
    glm::dmat4 to_model{1};  // Before any was moved.
    glm::dvec3 offset{0};    // By which it has been moved with them.
  };

  NodePtr visit(const Node& node, Above above, bool is_part) {
    if (is_part) {
      ++part_count_;
      above.is_hidden |= std::ranges::binary_search(wanted_.hide, part_count_);
      above.is_chosen |= std::ranges::binary_search(wanted_.only, part_count_);
      above.is_highlighted |= std::ranges::binary_search(wanted_.highlight, part_count_);
    }
    Node copy = node;
    const glm::dmat3 parent_axes(above.to_model);
    above.to_model *= node.transform;
    if (wanted_.explode > 0 && !node.parts.empty()) {
      const glm::dvec3 offset = wanted_.explode * explosion_offset(node, above.to_model, centre_);
      // A parent that flattens its children has no inverse.
      if (const glm::dvec3 shift = inverse(parent_axes) * (offset - above.offset); is_finite(shift)) {
        copy.transform = translation_matrix(shift) * node.transform;
        above.offset = offset;
      }
    }
    if (above.is_hidden || (!above.is_chosen && !wanted_.only.empty())) {
      for (Part& part : copy.parts) part.is_hidden = true;
    } else if (above.is_highlighted) {
      highlight(copy.parts);
    }
    for (NodePtr& child : copy.children) {
      if (child->visible) child = visit(*child, above, true);
    }
    return share(std::move(copy));
  }

  uint32_t part_count() const { return part_count_; }

 private:
  void highlight(std::vector<Part>& parts) {
    for (size_t i = 0, count = parts.size(); i < count; ++i) {
      HighlightMaterials& materials = materials_[{parts[i].material.get(), takes_finish(*parts[i].mesh)}];
      if (!materials.solid) materials = highlight_materials(parts[i]);
      parts[i].material = materials.solid;
      parts.push_back({parts[i].mesh, materials.ghost, parts[i].is_stray, false, true});
    }
  }

  const Arrangement& wanted_;
  glm::dvec3 centre_;
  uint32_t part_count_ = 0;
  std::map<std::pair<const Material*, bool>, HighlightMaterials> materials_;
};

void check_numbers(std::string_view option, std::span<const uint32_t> sorted, uint32_t part_count) {
  if (sorted.empty() || sorted.back() <= part_count) return;
  throw Error(ErrorCode::invalid_option, "{}: there is no part {}; the model has {}", option, sorted.back(),
              part_count);
}

}  // namespace

NodePtr arrange(const NodePtr& root, const Arrangement& arrangement) {
  if (arrangement == Arrangement()) return root;
  Arranger arranger(*root, arrangement);
  NodePtr arranged = arranger.visit(*root, {}, is_root_a_part(*root));
  check_numbers("hide", arrangement.hide, arranger.part_count());
  check_numbers("only", arrangement.only, arranger.part_count());
  check_numbers("highlight", arrangement.highlight, arranger.part_count());
  return arranged;
}

glm::dvec3 explosion_offset(const Node& node, const glm::dmat4& to_model, const glm::dvec3& model_centre) {
  // The box in the part's own axes takes no search, and turns with it.
  Box<double> box;
  for (const Part& part : node.parts) {
    const Mesh& mesh = *part.mesh;
    if (mesh.bounds.empty() || part.is_stray) continue;
    box.add(Box<double>{mesh.origin + glm::dvec3(mesh.bounds.min), mesh.origin + glm::dvec3(mesh.bounds.max)});
  }
  return box.empty() ? glm::dvec3(0) : transform_point(to_model, box.center()) - model_centre;
}

glm::dvec3 explosion_centre(const Node& root) {
  return bounds_of(flatten(root), Strays::left_out).center();
}

}  // namespace farframe
