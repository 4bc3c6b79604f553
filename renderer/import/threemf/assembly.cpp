#include "renderer/import/threemf/assembly.h"

#include <algorithm>
#include <set>

#include "base/limits.h"
#include "base/parallel.h"
#include "base/text.h"
#include "renderer/import/threemf/surface.h"
#include "renderer/import/units.h"

namespace farframe::threemf {
namespace {

// A part of the package, once read.
struct Source {
  Source(Document parsed, TextureSource& textures, Warnings& warnings)
      : document(std::move(parsed)), palette(document, textures, warnings) {
    warnings.add(document.warnings);
  }

  Document document;
  Palette palette;
};

// Finds the settings for an object's components. Parts that share a mesh share its id, so their order counts first.
class VolumeFinder {
 public:
  explicit VolumeFinder(std::span<const Volume> volumes) : volumes_(volumes) {
    for (const Volume& volume : volumes) by_object_.try_emplace(volume.object, &volume);
  }

  const Volume* find(size_t place, uint32_t object) const {
    if (place < volumes_.size() && volumes_[place].object == object) return &volumes_[place];
    const auto* found = find_in(by_object_, object);
    return found ? *found : nullptr;
  }

 private:
  std::span<const Volume> volumes_;
  std::map<uint32_t, const Volume*> by_object_;
};

// An object of one volume is a single node, as the slicers list it.
Body gather(const std::string& name, std::vector<Body> volumes) {
  Body object;
  if (volumes.size() == 1) {
    object = std::move(volumes[0]);
  } else {
    if (!volumes.empty()) object.core = volumes[0].core;
    for (Body& volume : volumes) object.node.children.push_back(share(std::move(volume.node)));
  }
  if (!name.empty()) object.node.name = name;
  return object;
}

class Assembler {
 public:
  Assembler(Document root, const Project& project, const Package& package, Folder& zip, Warnings& warnings)
      : project_(project),
        package_(package),
        warnings_(warnings),
        filaments_(project.filaments),
        textures_{Companions(zip)},
        root_(add_source(std::move(root))) {}

  NodePtr assemble(std::span<const Reference> items) {
    read_parts_side_by_side(items);
    std::vector<Body> objects;
    for (const Reference& item : items) add_body(objects, root_, item, nullptr, 0);
    Node root;
    for (Body& object : objects) root.children.push_back(share(std::move(object.node)));
    if (first_missing_ && flatten(root).empty()) throw Error(ErrorCode::invalid_model, "{}", *first_missing_);
    return share(std::move(root));
  }

 private:
  Source& add_source(Document document) {
    const std::string path = document.path;
    return sources_.try_emplace(path, std::move(document), textures_, warnings_).first->second;
  }

  Document parse(const std::string& path) const { return parse_document(package_.open(path).value_or(Bytes()), path); }

  void read_parts_side_by_side(std::span<const Reference> items) {
    std::set<std::string> needed;
    std::set<uint32_t> seen;
    for (std::vector<std::span<const Reference>> lists{items}; !lists.empty();) {
      const std::span<const Reference> references = lists.back();
      lists.pop_back();
      for (const Reference& reference : references) {
        const auto path = reference.path.empty() ? root_.document.path : package_.locate(reference.path);
        if (path && *path != root_.document.path) {
          needed.insert(*path);
        } else if (const Object* object = find_in(root_.document.objects, reference.object)) {
          if (seen.insert(reference.object).second) lists.emplace_back(object->components);
        }
      }
    }
    const std::vector<std::string> paths(needed.begin(), needed.end());
    std::vector<Document> documents(paths.size());
    parallel_for(paths.size(), [&](size_t i) { documents[i] = parse(paths[i]); });
    for (Document& document : documents) add_source(std::move(document));
  }

  Source* source_of(const Reference& reference, Source& referrer) {
    if (reference.path.empty()) return &referrer;
    const auto path = package_.locate(reference.path);
    if (!path) return nullptr;
    Source* known = find_in(sources_, *path);
    return known ? known : &add_source(parse(*path));
  }

  void report_missing(std::string detail) {
    if (!first_missing_) first_missing_ = detail;
    warnings_.add({"missing_object", std::move(detail)});
  }

  void count_nodes(size_t count) {
    if ((node_count_ += count) > limits::nodes) {
      throw Error(ErrorCode::limit_exceeded, "there are more than {} nodes, counting each instance", limits::nodes);
    }
  }

  void add_body(std::vector<Body>& bodies, Source& referrer, const Reference& reference, const Volume* volume,
                uint32_t filament) {
    count_nodes(1);
    if (volume && !keep_volume(volume->role, warnings_)) return;
    Source* source = source_of(reference, referrer);
    if (!source) return report_missing(fmt::format("the 3MF file lacks its part {}", quote(reference.path)));
    Object* object = find_in(source->document.objects, reference.object);
    if (!object) {
      return report_missing(fmt::format("{} has no object {}", quote(source->document.path), reference.object));
    }
    if (object->is_modifier || (object->is_other && !volume && !ancestors_.empty())) {
      keep_volume(VolumeRole::modifier, warnings_);
      return;
    }
    if (volume && volume->filament != 0) filament = volume->filament;
    const double own_unit = millimeters_in(referrer.document.unit).value_or(1);
    const double scale = millimeters_in(source->document.unit).value_or(own_unit) / own_unit;
    Body& body = bodies.emplace_back(body_of(*source, reference.object, *object, filament));
    count_nodes(body.node.parts.size() + body.node.children.size());
    body.node.transform = reference.transform * scale_matrix(glm::dvec3(scale)) * body.node.transform;
    if (volume && !volume->name.empty()) body.node.name = volume->name;
    if (volume) body.role = volume->role;
  }

  const Body& body_of(Source& source, uint32_t id, Object& object, uint32_t filament) {
    static const ObjectSettings no_settings;
    const ObjectSettings* settings = &source == &root_ ? find_in(project_.objects, id) : nullptr;
    if (!settings) settings = &no_settings;
    if (const uint32_t own = std::max(settings->filament, object.filament)) filament = own;
    const std::pair key(&object, filaments_[filament].get());
    if (const Body* known = find_in(bodies_, key)) return *known;

    if (!ancestors_.insert(&object).second) {
      throw Error(ErrorCode::invalid_model, "object {} of {} contains itself", id, quote(source.document.path));
    }
    if (std::ssize(ancestors_) > limits::node_depth / 2) {
      throw Error(ErrorCode::limit_exceeded, "components are nested more than {} deep", limits::node_depth / 2);
    }
    const VolumeFinder volumes(settings->volumes);
    count_nodes(settings->volumes.size());
    // An object with a mesh of its own may be listed as its own part.
    const Volume* whole = object.components.empty() ? volumes.find(0, id) : nullptr;
    if (whole && whole->first_triangle != none) whole = nullptr;
    std::vector<Body> bodies;
    if (!whole || keep_volume(whole->role, warnings_)) bodies = surface_of(source, id, object, settings->volumes);
    const MaterialPtr& material = filaments_[whole && whole->filament != 0 ? whole->filament : filament];
    for (Body& body : bodies) {
      count_nodes(body.node.parts.size());
      for (Part& part : body.node.parts) part.material = part.material ? part.material : material;
      if (!body.core) body.core = material;
      if (whole) body.role = whole->role;
    }
    for (size_t i = 0; i < object.components.size(); ++i) {
      add_body(bodies, source, object.components[i], volumes.find(i, object.components[i].object), filament);
    }
    ancestors_.erase(&object);
    if (std::ranges::count(bodies, VolumeRole::negative, &Body::role) > 0) {
      // Cutting copies the nodes below, which sharing may have made many.
      for (const Body& body : bodies) count_nodes(farframe::count_nodes(body.node));
      bodies = cutter_.cut(std::move(bodies), warnings_);
    }
    return bodies_[key] = gather(settings->name.empty() ? object.name : settings->name, std::move(bodies));
  }

  const std::vector<Body>& surface_of(Source& source, uint32_t id, Object& object, std::span<const Volume> volumes) {
    if (const auto* known = find_in(surfaces_, &object)) return *known;
    if (object.is_stand_in) {
      warnings_.add("low_resolution", "drew the low-resolution mesh that stands in for an object's slices");
    }
    try {
      return surfaces_[&object] = build_surface(object, volumes, source.palette, filaments_, warnings_);
    } catch (const Error& error) {
      throw Error(error.code(), "{}, object {}: {}", quote(source.document.path), id, error.what());
    }
  }

  const Project& project_;
  const Package& package_;
  Warnings& warnings_;
  const Filaments filaments_;
  TextureSource textures_;
  std::map<std::string, Source> sources_;
  Source& root_;

  std::map<const Object*, std::vector<Body>> surfaces_;
  std::map<std::pair<const Object*, const Material*>, Body> bodies_;  // An object in one filament.
  std::set<const Object*> ancestors_;
  NegativeCutter cutter_;
  size_t node_count_ = 0;
  std::optional<std::string> first_missing_;
};

}  // namespace

NodePtr assemble(Document root, std::span<const Reference> items, const Project& project, const Package& package,
                 Folder& zip, Warnings& warnings) {
  return Assembler(std::move(root), project, package, zip, warnings).assemble(items);
}

}  // namespace farframe::threemf
