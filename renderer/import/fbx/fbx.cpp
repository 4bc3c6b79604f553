#include <algorithm>
#include <cmath>

#include "base/limits.h"
#include "renderer/import/dcc/scene.h"
#include "renderer/import/fbx/geometry.h"
#include "renderer/import/fbx/steps.h"
#include "renderer/import/fbx/transforms.h"
#include "renderer/import/reader.h"
#include "renderer/import/text_scanner.h"

namespace farframe {
namespace fbx {
namespace {

Camera read_lens(const Object& camera, double node_scale, bool from_blender) {
  // In two of its modes, one of the two numbers is the ratio itself.
  constexpr double fixed_width = 3, fixed_height = 4;
  const double width = camera.number("AspectWidth", 0), height = camera.number("AspectHeight", 0);
  const double mode = camera.number("AspectRatioMode", 0);
  const double aspect = mode == fixed_width ? 1 / height : mode == fixed_height ? width : width / height;
  const bool fits_height = camera.number("GateFit", 0) == 1;
  if (camera.number("CameraProjectionType", 0) == 1) {
    const double extent = camera.number("OrthoZoom", 1) * (from_blender ? node_scale : 30);
    return dcc::orthographic_lens(extent * (fits_height ? glm::dvec2(aspect, 1) : glm::dvec2(1, 1 / aspect)));
  }
  constexpr double both_fields = 0, horizontal_field = 1, focal_length = 3, millimeters_per_inch = 25.4;
  const double aperture = camera.number("ApertureMode", horizontal_field);
  if (aperture == both_fields) return dcc::perspective_lens(camera.number("FieldOfViewY", 0), false, aspect);
  if (aperture != focal_length)
    return dcc::perspective_lens(camera.number("FieldOfView", 0), aperture == horizontal_field, aspect);
  const double film = camera.number(fits_height ? "FilmHeight" : "FilmWidth", 0) * millimeters_per_inch;
  return dcc::perspective_lens(glm::degrees(2 * std::atan2(film / 2, camera.number("FocalLength", 0))), !fits_height,
                               aspect);
}

// A node does not always inherit its parent's whole transform, so each mesh is put straight into the world.
class SceneReader {
 public:
  SceneReader(const ModelFile& file, const Document& document, Model& model)
      : document_(document),
        model_(model),
        assembler_(file, model.warnings),
        textures_(document, assembler_, model.warnings) {}

  NodePtr read() {
    locate_children(document_.root(), {});
    for (const auto& [node, world, depth] : instances_) add_cameras(*node, world);
    any_shown_ = std::ranges::any_of(instances_, [](const Located& instance) {
      return !is_hidden(*instance.node) && !instance.node->sources_of("Geometry").empty();
    });
    Node root;
    for (size_t next = 0; next < instances_.size();) add_subtree(next, root);
    assembler_.finish();
    root.children.insert(root.children.end(), skinned_.begin(), skinned_.end());
    return share(std::move(root));
  }

 private:
  struct Located {
    const Object* node;
    glm::dmat4 world;
    size_t depth;
  };

  static bool is_hidden(const Object& node) { return node.number("Visibility", 1) == 0; }

  // FBX's ways of inheriting a scale are no product of matrices. So each mesh has its whole transform, and a node that
  // has more meshes under it becomes a group with none. `next` is moved past the subtree.
  void add_subtree(size_t& next, Node& parent) {
    const auto& [node, world, depth] = instances_[next++];
    Node group{.name = std::string(node->name)};
    for (const Object* geometry : node->sources_of("Geometry")) {
      if (any_shown_ && is_hidden(*node)) {
        model_.warnings.add("hidden", "left out meshes that the file marks as hidden");
      } else {
        add_mesh(*geometry, *node, world, group);
      }
    }
    const size_t own = group.children.size();
    while (next < instances_.size() && instances_[next].depth > depth) add_subtree(next, group);
    if (group.children.empty()) return;
    parent.children.push_back(own == 1 && group.children.size() == 1 ? group.children[0] : share(std::move(group)));
  }

  void locate_children(const Object& parent, const Placement& above) {
    dcc::check_depth(path_.size());
    std::vector<const Object*> children = parent.sources_of("Model");
    // The first level of detail is the finest.
    if (parent.subclass == "LodGroup" && !children.empty()) children.resize(1);
    for (const Object* node : children) {
      if (std::ranges::find(path_, node) != path_.end())
        throw Error(ErrorCode::invalid_model, "a node contains itself");
      // A node may have several parents.
      if (instances_.size() == limits::nodes)
        throw Error(ErrorCode::limit_exceeded, "there are more than {} nodes, counting each instance", limits::nodes);
      document_.budget().spend(node->sources.size() * sizeof(Object::Link));
      const Placement placement = place(*node, above);
      instances_.push_back({node, placement.world(), path_.size()});
      places_.try_emplace(node, instances_.back().world);
      path_.push_back(node);
      locate_children(*node, placement);
      path_.pop_back();
    }
  }

  // A camera looks along its X axis, unless it has a target.
  void add_cameras(const Object& node, const glm::dmat4& world) {
    for (const Object* camera : node.sources_of("NodeAttribute", "Camera")) {
      document_.budget().spend(sizeof(Model::NamedCamera) + node.sources.size());
      glm::dvec3 forward = world[0], up = world[1];
      for (const auto& [target, slot] : node.sources) {
        if (slot != "LookAtProperty" || !places_.contains(target)) continue;
        const glm::dvec3 way = places_[target][3] - world[3], sky = transpose(stand_upright(model_.up))[1];
        if (cross(way, sky) != glm::dvec3(0)) std::tie(forward, up) = std::pair(way, sky);
      }
      const Camera lens = read_lens(*camera, length(world[0]), from_blender_);
      dcc::add_camera(node.name, lens, world[3], forward, up, model_);
    }
  }

  void add_mesh(const Object& source, const Object& holder, const glm::dmat4& world, Node& parent) {
    const auto [entry, is_new] = geometries_.try_emplace(&source);
    if (is_new) entry->second = read_geometry(source, document_, model_.warnings);
    const Geometry& geometry = entry->second;
    const dcc::Deformation deformation = deform(source, geometry.points, holder, places_, document_);
    Node node{.name = std::string(holder.name)};
    // Its bones put a skinned mesh in its place.
    if (!deformation.skin) node.transform = world * geometric_transform(holder);
    document_.budget().spend(sizeof(Node) + holder.sources.size());
    const std::vector<const Object*> materials = holder.sources_of("Material");
    for (const auto& [key, faces] : geometry.groups) {
      const dcc::Look* look =
          materials.empty() ? nullptr : look_of(*materials[key.first < materials.size() ? key.first : 0]);
      const auto uv_names = look ? std::span(look->uv_names) : std::span<const std::string>();
      node.parts.push_back(assembler_.make_part(geometry.points, faces, look, uv_names, deformation));
    }
    (deformation.skin ? skinned_ : parent.children).push_back(assembler_.keep(std::move(node)));
  }

  const dcc::Look* look_of(const Object& material) {
    const dcc::Look*& look = looks_[&material];
    if (!look) look = assembler_.keep(read_material(material, from_blender_, textures_));
    return look;
  }

  const Document& document_;
  Model& model_;
  bool from_blender_ = document_.is_from_blender();
  dcc::Assembler assembler_;
  Textures textures_;
  std::vector<const Object*> path_;
  std::vector<Located> instances_;
  Places places_;
  std::map<const Object*, Geometry> geometries_;
  std::map<const Object*, const dcc::Look*> looks_;
  bool any_shown_ = false;  // Otherwise the hidden meshes are drawn.
  std::vector<NodePtr> skinned_;
};

std::optional<Axis> declared_up(const Document& document) {
  constexpr Axis axes[2][3] = {{Axis::x, Axis::y, Axis::z}, {Axis::minus_x, Axis::minus_y, Axis::minus_z}};
  const uint32_t axis = dcc::to_index(document.settings().number("UpAxis", -1));
  if (axis > 2) return std::nullopt;
  return axes[document.settings().number("UpAxisSign", 1) < 0][axis];
}

}  // namespace
}  // namespace fbx

bool is_fbx(std::string_view bytes) {
  if (bytes.starts_with(fbx::binary_signature)) return true;
  TextScanner scanner(bytes.substr(0, 16384));
  for (scanner.skip_empty_lines(); scanner.remaining().starts_with(';');) scanner.next_line();
  return scanner.remaining().starts_with("FBXHeaderExtension:") || bytes.starts_with("; FBX ");
}

Model read_fbx(const ModelFile& file) {
  fbx::Document document(file.bytes.view(), *file.budget);
  const std::optional<Axis> up = fbx::declared_up(document);
  Model model{.unit = dcc::unit_name(document.settings().number("UnitScaleFactor", 1) / 100),
              .up = up.value_or(Axis::y)};
  fbx::animate(file.options, document, model);
  model.root = fbx::SceneReader(file, document, model).read();
  if (!up) model.up = dcc::usual_up(document.application(), *model.root);
  return model;
}

}  // namespace farframe
