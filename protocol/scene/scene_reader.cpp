#include "protocol/scene/scene_reader.h"

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"
#include "protocol/scene/parts.h"
#include "protocol/scene/repainter.h"
#include "protocol/scene/settings.h"
#include "renderer/scene/arrangement.h"
#include "renderer/scene/free_ids.h"

namespace farframe {
namespace {

// A short patch can copy nodes into one another until they stand for billions, so they are counted before any is made.
class NodeCount {
 public:
  void add(size_t count) {
    if ((count_ += count) <= limits::nodes) return;
    throw Error(ErrorCode::limit_exceeded, "there are more than {} nodes, counting each instance", limits::nodes)
        .at("/nodes");
  }

  void add_tree(const Json* list) {
    if (!list || !list->array()) return;
    add(list->array()->size());
    for (const Json& node : *list->array()) add_tree(node.find("children"));
  }

 private:
  size_t count_ = 0;
};

// A node's id is the one that it is given, or else the nearest that is given above it, or else its place in a
// depth-first walk. Where some node is given that number, it takes a free one from beyond the last place instead.
class NodeIds {
 public:
  explicit NodeIds(const Json* nodes) {
    const uint32_t count = collect_given(nodes);
    free_ = FreeIds(given_, count);
  }

  // To be called for each node in turn. Unset means that it takes the id above it.
  std::optional<uint32_t> next(const std::optional<Field>& given, bool is_given_above) {
    ++place_;
    if (given) return given->whole_number();
    if (is_given_above) return std::nullopt;
    return free_.is_taken(place_) ? free_.next() : place_;
  }

 private:
  // Returns how many nodes there are. An id that is not valid is refused when its node is read.
  uint32_t collect_given(const Json* list) {
    if (!list || !list->array()) return 0;
    uint32_t count = 0;
    for (const Json& node : *list->array()) {
      if (const Json* id = node.find("id"); id && id->number())
        given_.push_back(static_cast<uint32_t>(std::clamp<double>(*id->number(), 0, UINT32_MAX)));
      count += 1 + collect_given(node.find("children"));
    }
    return count;
  }

  std::vector<uint32_t> given_;
  FreeIds free_{{}, 0};
  uint32_t place_ = 0;
};

// What a node takes from those above it.
struct Inherited {
  MaterialPtr material;
  bool has_id = false;
  int depth = 1;
};

NodePtr upright(NodePtr root, Axis up) {
  return share({.transform = stand_upright(up), .children = {std::move(root)}, .holds_model = true});
}

std::optional<Color> tint_of(const Settings& settings) {
  return is_given(settings, "color") ? std::optional(settings.color) : std::nullopt;
}

// `name` is a JSON Pointer, or else the option's name.
void load_environment(Sources& sources, const std::string& name, Environment& environment) {
  if (environment.kind != Environment::Kind::image) return;
  try {
    environment.image = sources.image(environment.source, name);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::damaged || error.code() == ErrorCode::storage_failed) throw;
    throw Error(ErrorCode::invalid_option, "environment: expected studio, none or an HDR; {}", error.what());
  }
}

// One of the scene's maps of things that nodes share.
class Definitions {
 public:
  Definitions(const Field& scene, std::string_view key) : key_(key), map_(scene.find(key)) {
    if (!map_) return;
    for (const auto& [name, field] : map_->members()) {
      if (!fields_.emplace(name, field).second) field.fail("the name {} is given twice", quote(name));
    }
  }

  // What a name stands for. Anything else stands for itself.
  const Field& resolve(const Field& field) const {
    if (!field.json().string()) return field;
    if (const auto found = fields_.find(field.string()); found != fields_.end()) return found->second;
    std::vector<std::string_view> names;
    for (const auto& [name, definition] : fields_) names.push_back(name);
    field.fail("\"{}\" has nothing named {}; {}", key_, quote(field.string()),
               names.empty() ? "define it there, or give an object here" : suggest(field.string(), names));
  }

  const std::map<std::string_view, Field>& all() const { return fields_; }

 private:
  std::string_view key_;
  std::optional<Field> map_;
  std::map<std::string_view, Field> fields_;
};

}  // namespace

class SceneReader::Reading {
 public:
  Reading(SceneReader& reader, const Field& scene, const Settings& settings, Warnings& warnings)
      : reader_(reader),
        settings_(settings),
        warnings_(warnings),
        has_up_(scene.find("up")),
        meshes_(scene, "meshes"),
        materials_(scene, "materials"),
        repainter_(tint_of(settings)) {
    made_.add_tree(scene.json().find("nodes"));
    ids_.emplace(scene.json().find("nodes"));
    // A mistake in one that is not used yet is still a mistake.
    for (const auto& [name, field] : meshes_.all()) mesh(field);
    for (const auto& [name, field] : materials_.all()) material(field);
  }

  std::vector<NodePtr> nodes(const Field& list, const Inherited& inherited) {
    if (inherited.depth > limits::node_depth && list.size() > 0) {
      throw Error(ErrorCode::limit_exceeded, "nodes are nested more than {} deep", limits::node_depth)
          .at(list.pointer());
    }
    std::vector<NodePtr> read;
    for (size_t i = 0; i < list.size(); ++i) read.push_back(node(list[i], inherited));
    return read;
  }

  ModelsByRoot models;

 private:
  NodePtr node(const Field& field, const Inherited& inherited) {
    static const auto model_keys = keys_in(Option::Place::model);
    static const auto keys =
        keys_in(Option::Place::model, {"name", "id", "visible", "children", "mesh", "material", "model", "scale",
                                       "rotation", "translation", "transform", "matrix"});
    field.allow_keys(keys);
    const auto id = field.find("id");
    Node read{.id = ids_->next(id, inherited.has_id), .transform = read_placement(field)};
    if (const auto name = field.find("name")) read.name = name->string();
    field.read("visible", read.visible);
    const auto own_material = field.find("material");
    const MaterialPtr paint = own_material ? material(materials_.resolve(*own_material)) : inherited.material;
    if (const auto given = field.find("mesh")) {
      field.forbid_beside("mesh", {"model", "up"});
      read.parts = parts(meshes_.resolve(*given), paint);
    }
    if (const auto children = field.find("children"))
      read.children = nodes(*children, {paint, inherited.has_id || id, inherited.depth + 1});
    const auto source = field.find("model");
    if (source) read.children.insert(read.children.begin(), model(*source, field, paint));
    for (const std::string_view key : model_keys) {
      if (const auto stray = source ? std::nullopt : field.find(key))
        stray->fail("\"{}\" only applies to a node with a \"model\"", key);
    }
    return share(std::move(read));
  }

  const MeshPieces& mesh(const Field& field) {
    if (!field.json().object()) field.expected("a mesh");
    const MeshPieces& read = reader_.meshes_.get(
        field.json(), [&] { return field.blame([&] { return read_mesh(field, reader_.arrays_); }); });
    warnings_.add(read.warnings);
    return read;
  }

  std::vector<Part> parts(const Field& field, const MaterialPtr& paint) {
    std::vector<Part> read;
    for (const auto& [piece, face] : mesh(field).pieces) {
      if (!read.empty()) made_.add(1);
      read.push_back(
          {piece, face ? material(materials_.resolve(field.require("faces")[*face].require("material"))) : paint});
      repainter_.apply(settings_.finish, read.back());
    }
    return read;
  }

  MaterialPtr material(const Field& field) {
    if (!field.json().object()) field.expected("a material");
    MaterialPtr& read = read_materials_[field.json().identity()];
    const auto read_image = [&](const Field& source) {
      const std::string& text = source.string();
      return reader_.images_.get(
          source.json(), [&] { return source.blame([&] { return reader_.sources_.image(text, source.pointer()); }); });
    };
    return read ? read : read = std::make_shared<const Material>(read_material(field, read_image));
  }

  NodePtr model(const Field& source, const Field& node, const MaterialPtr& paint) {
    Options own;
    own.model = settings_.model;
    own.finish = settings_.finish;
    own.arrangement = settings_.arrangement;
    read_options(node, Option::Place::model, own);
    const auto loaded = source.blame([&] { return reader_.sources_.model(source.string(), own.model); });
    warnings_.add(loaded->warnings);
    const size_t known = repainter_.nodes_made();
    const NodePtr painted = repainter_.repaint(loaded->root, paint, own.finish);
    made_.add(repainter_.nodes_made() - known);
    // An arranged model has a node for each of its instances.
    if (own.arrangement != Arrangement()) made_.add(count_nodes(*painted));
    const NodePtr root = node.blame([&] { return arrange(painted, own.arrangement); });
    models[root.get()] = loaded.get();
    // Where nothing speaks of `up`, the file's axes are kept.
    const bool keeps_axes = !settings_.up && !has_up_ && !node.find("up");
    return upright(root, keeps_axes ? Axis::y : own.up.value_or(settings_.up.value_or(loaded->up)));
  }

  SceneReader& reader_;
  const Settings& settings_;
  Warnings& warnings_;
  bool has_up_;
  Definitions meshes_, materials_;
  std::unordered_map<const void*, MaterialPtr> read_materials_;
  Repainter repainter_;
  NodeCount made_;
  std::optional<NodeIds> ids_;
};

bool looks_like_json(std::string_view text) {
  // A binary STL's header can start with anything, but has a zero byte soon after.
  const std::string_view start = trim(text.substr(0, 4096));
  const bool has_preamble =
      (start.starts_with('/') || start.starts_with("```")) && start.find('{') != std::string_view::npos;
  return (start.starts_with('{') || start.starts_with('[') || has_preamble) &&
         start.find('\0') == std::string_view::npos;
}

Scene bare_scene(const Model& model, Settings settings, Sources& sources) {
  Scene scene{std::move(settings)};
  const NodePtr painted = Repainter(tint_of(scene.settings)).repaint(model.root, nullptr, scene.settings.finish);
  const NodePtr root = arrange(painted, scene.settings.arrangement);
  scene.root.children = {share({.id = 1, .children = {upright(root, scene.settings.up.value_or(model.up))}})};
  use_model_extras({{root.get(), &model}}, scene);
  place_sections(scene);
  load_environment(sources, "environment", scene.settings.environment);
  return scene;
}

Scene SceneReader::read(const Json& document, const OptionValues& options, Warnings& warnings) {
  Scene scene = read_part(document, options, warnings);
  meshes_.end_round();
  arrays_.end_round();
  images_.end_round();
  return scene;
}

Scene SceneReader::read_part(const Json& document, const OptionValues& options, Warnings& warnings) {
  const Field field(document);
  field.allow_keys(keys_in(Option::Place::top, {"output", "environment", "lights", "meshes", "materials", "nodes",
                                                "camera", "views", "sections"}));
  Scene scene{with_options(read_settings(field), options)};
  if (const auto lights = field.find("lights")) scene.lights = read_lights(*lights);
  Reading reading(*this, field, scene.settings, warnings);
  scene.root.children = reading.nodes(field.require("nodes"), {});
  use_model_extras(reading.models, scene);
  if (const auto sections = field.find("sections")) scene.sections = read_sections(*sections);
  place_sections(scene);
  if (const auto environment = field.find("environment"); environment && !options.contains("environment")) {
    environment->blame([&] { load_environment(sources_, environment->pointer(), scene.settings.environment); });
  } else {
    load_environment(sources_, "environment", scene.settings.environment);
  }
  return scene;
}

}  // namespace farframe
