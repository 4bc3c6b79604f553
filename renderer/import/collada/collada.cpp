#include <algorithm>
#include <cmath>

#include <glm/ext/matrix_transform.hpp>

#include "base/text.h"
#include "renderer/import/collada/animation.h"
#include "renderer/import/collada/controllers.h"
#include "renderer/import/collada/effects.h"
#include "renderer/import/collada/geometry.h"
#include "renderer/import/collada/markers.h"
#include "renderer/import/dcc/scene.h"
#include "renderer/import/reader.h"

namespace farframe {
namespace collada {
namespace {

// Of one child of a <node>. The identity if it is no transform, or lacks numbers.
glm::dmat4 read_transform(const Element& element, const Document& document) {
  const std::string_view kind = element.name;
  const size_t needed = kind == "translate" || kind == "scale" ? 3
                        : kind == "rotate"                     ? 4
                        : kind == "skew"                       ? 7
                        : kind == "lookat"                     ? 9
                        : kind == "matrix"                     ? 16
                                                               : 0;
  const Buffer<double> numbers = needed > 0 ? document.numbers(element) : Buffer<double>();
  if (needed == 0 || numbers.size() < needed) return glm::dmat4(1);
  const auto vector = [&](size_t at) { return glm::dvec3(numbers[at], numbers[at + 1], numbers[at + 2]); };
  if (kind == "matrix") return to_matrix(numbers);
  if (kind == "translate") return translation_matrix(vector(0));
  if (kind == "scale") return scale_matrix(vector(0));
  const glm::dmat4 matrix =
      kind == "rotate"   ? glm::rotate(glm::dmat4(1), glm::radians(numbers[3]), vector(0))
      : kind == "lookat" ? look_along(vector(0), vector(3) - vector(0), vector(6))
                         : glm::dmat4(glm::dmat3(1) + std::tan(glm::radians(numbers[0])) *
                                                          outerProduct(normalize(vector(4)), normalize(vector(1))));
  // Exporters write no turn as one about no axis.
  return is_finite(matrix[0] + matrix[1] + matrix[2]) ? matrix : glm::dmat4(1);
}

Camera read_lens(const Element& camera, const Document& document) {
  const Element& optics = camera["optics"]["technique_common"];
  const bool is_orthographic = bool(optics["orthographic"]);
  const Element& lens = optics[is_orthographic ? "orthographic" : "perspective"];
  const std::optional<double> x = document.number(lens[is_orthographic ? "xmag" : "xfov"]);
  const std::optional<double> y = document.number(lens[is_orthographic ? "ymag" : "yfov"]);
  double aspect = document.number(lens["aspect_ratio"]).value_or(is_orthographic ? 1 : 0);
  if (is_orthographic)
    return dcc::orthographic_lens(2.0 *
                                  glm::dvec2(x.value_or(y.value_or(0) * aspect), y.value_or(x.value_or(0) / aspect)));
  if (x && y) aspect = std::tan(glm::radians(*x) / 2) / std::tan(glm::radians(*y) / 2);
  return dcc::perspective_lens(y.value_or(x.value_or(0)), !y, aspect);
}

class SceneReader {
 public:
  SceneReader(const ModelFile& file, Document& document, Model& model)
      : document_(document),
        model_(model),
        assembler_(file, model.warnings),
        effects_(document, assembler_, model.warnings) {}

  NodePtr read() {
    const Element* scene =
        &document_.find("visual_scene", document_.root()["scene"]["instance_visual_scene"].attribute("url"));
    if (!*scene) scene = &document_.root()["library_visual_scenes"]["visual_scene"];
    Node root;
    if (*scene) {
      add_children(*scene, glm::dmat4(1), 0, root);
      add_skinned(root);
    } else {
      // The file is only a library.
      for (const Element* geometry : document_.library("library_geometries", "geometry"))
        add_parts(geometry_of(*geometry), Element::none, {}, root);
    }
    if (geometries_.empty() && !markers_.empty()) return draw_markers(markers_, model_.warnings);
    NodePtr kept = assembler_.keep(std::move(root));
    assembler_.finish();
    return kept;
  }

 private:
  struct Subtree {
    NodePtr node;  // Null if it has nothing to draw.
    size_t height = 0;
    bool is_complete = false;
  };
  struct Skinned {
    const Element *node, *instance;
    Controlled controlled;
  };

  static std::string name_of(const Element& node, std::string_view first, std::string_view second) {
    return std::string(node.attribute(node.attribute(first).empty() ? second : first));
  }

  // Returns the height of the tallest.
  size_t add_children(const Element& element, const glm::dmat4& world, size_t depth, Node& node) {
    size_t height = 0;
    for (const Element& child : element.children) {
      if (child.name != "node" && child.name != "instance_node") continue;
      const std::string_view url = child.attribute("url");
      const Element* target = child.name == "node" ? &child : &document_.find("node", url);
      if (!*target) target = &document_.find("visual_scene", url);
      if (!*target) {
        warn_of_missing(url);
        continue;
      }
      const Subtree& subtree = read_node(*target, element, world, depth + 1);
      if (subtree.node) node.children.push_back(subtree.node);
      height = std::max(height, subtree.height);
    }
    return height;
  }

  // Each node is read once, and its instances share it.
  const Subtree& read_node(const Element& element, const Element& parent, const glm::dmat4& above, size_t depth) {
    const auto [entry, is_new] = subtrees_.try_emplace(&element);
    Subtree& subtree = entry->second;
    dcc::check_depth(depth + subtree.height);
    if (subtree.is_complete) return subtree;
    if (!is_new) throw Error(ErrorCode::invalid_model, "a node contains itself");

    Node node{.name = name_of(element, "name", "id")};
    for (const Element& child : element.children) node.transform *= read_transform(child, document_);
    const glm::dmat4& world = places_[&element] = above * node.transform;
    nodes_.push_back(&element);
    markers_.push_back({world[3], parent.name == "node" && element.attribute("type") == "JOINT"
                                      ? std::optional<glm::dvec3>(above[3])
                                      : std::nullopt});
    for (const Element& child : element.children) {
      if (child.name == "instance_camera") {
        const Camera lens = read_lens(document_.find("camera", child.attribute("url")), document_);
        dcc::add_camera(name_of(element, "id", "name"), lens, world[3], -world[2], world[1], model_);
      } else if (child.name == "instance_geometry" || child.name == "instance_controller") {
        if (const Controlled controlled = follow_instance(child, document_); *controlled.skin) {
          skinned_.push_back({&element, &child, controlled});
        } else {
          add_instance(child, controlled, nullptr, world, node);
        }
      }
    }
    const size_t height = add_children(element, world, depth, node) + 1;
    const bool is_empty = node.parts.empty() && node.children.empty();
    return subtree = {is_empty ? nullptr : assembler_.keep(std::move(node)), height, true};
  }

  // Its joints put a skinned mesh in its place, whichever node holds it.
  void add_skinned(Node& root) {
    if (skinned_.empty()) return;
    Skins skins(nodes_, places_, document_, model_.warnings);
    for (const auto& [holder, instance, controlled] : skinned_) {
      Node node{.name = name_of(*holder, "name", "id")};
      add_instance(*instance, controlled, &skins, places_[holder], node);
      root.children.push_back(assembler_.keep(std::move(node)));
    }
  }

  void add_instance(const Element& instance, const Controlled& controlled, Skins* skins, const glm::dmat4& world,
                    Node& node) {
    const auto [element, skin, morph] = controlled;
    const Geometry& geometry = geometry_of(*element);
    if (!*element) return warn_of_missing(instance.attribute("url"));
    dcc::Deformation deformation;
    if (*morph) deformation.morphed = morph_points(*morph, geometry.points, document_, model_.warnings);
    if (skins) deformation.skin = skins->pose(*skin, instance, world, geometry.points.size());
    add_parts(geometry, instance["bind_material"]["technique_common"], deformation, node);
  }

  void add_parts(const Geometry& geometry, const Element& bindings, const dcc::Deformation& deformation, Node& node) {
    std::map<std::string_view, const Element*> by_symbol;
    for (const Element* binding : bindings.all("instance_material"))
      by_symbol.try_emplace(binding->attribute("symbol"), binding);
    for (const auto& [symbol, faces] : geometry.groups) {
      // A symbol that is not bound may be a material's id, or a slip for the one that is bound.
      const Element& by_id = document_.find("material", symbol);
      const Element& binding = by_symbol.contains(symbol) ? *by_symbol[symbol]
                               : by_id                    ? Element::none
                                                          : bindings["instance_material"];
      const dcc::Look* look =
          effects_.look_of(binding ? document_.find("material", binding.attribute("target")) : by_id);
      std::vector<std::string> uv_sets;
      for (size_t i = 0; look && i < look->uv_names.size(); ++i)
        uv_sets.push_back(bound_set(binding, look->uv_names[i]));
      node.parts.push_back(assembler_.make_part(geometry.points, faces, look, uv_sets, deformation));
    }
  }

  static std::string bound_set(const Element& binding, std::string_view texcoord) {
    for (const Element* input : binding.all("bind_vertex_input")) {
      if (input->attribute("semantic") == texcoord) return std::string(input->attribute("input_set"));
    }
    return "";
  }

  const Geometry& geometry_of(const Element& element) {
    const auto [entry, is_new] = geometries_.try_emplace(&element);
    if (is_new) entry->second = read_geometry(element, document_, model_.warnings);
    return entry->second;
  }

  void warn_of_missing(std::string_view url) {
    model_.warnings.add("invalid_part", "left out {}, which is not in the file", quote(url));
  }

  Document& document_;
  Model& model_;
  dcc::Assembler assembler_;
  Effects effects_;
  std::map<const Element*, Geometry> geometries_;
  std::map<const Element*, Subtree> subtrees_;
  std::vector<const Element*> nodes_;
  Places places_;
  std::vector<Marker> markers_;
  std::vector<Skinned> skinned_;
};

Axis up_axis(const Document& document, const Node& root) {
  const std::string declared = lower_case(document.root()["asset"]["up_axis"].text);
  if (declared.empty()) return dcc::usual_up(document.authoring_tool(), root);
  return declared.starts_with('z') ? Axis::z : declared.starts_with('x') ? Axis::x : Axis::y;
}

}  // namespace
}  // namespace collada

bool is_collada(std::string_view text) {
  const std::string_view start = trim(text.substr(0, 16384));
  return start.starts_with('<') && start.find("<COLLADA") != std::string_view::npos;
}

Model read_collada(const ModelFile& file) {
  collada::Document document(file.bytes.view(), *file.budget);
  std::string meters(document.root()["asset"]["unit"].attribute("meter"));
  std::ranges::replace(meters, ',', '.');
  Model model{.unit = dcc::unit_name(parse_number(meters).value_or(1))};
  collada::animate(file.options, document, model);
  model.root = collada::SceneReader(file, document, model).read();
  model.up = collada::up_axis(document, *model.root);
  return model;
}

}  // namespace farframe
