#include "renderer/import/cad/freecad.h"

#include <algorithm>
#include <set>

#include "base/limits.h"
#include "base/text.h"
#include "renderer/import/bundle/zip_archive.h"
#include "renderer/import/collada/xml.h"

namespace farframe::freecad {
namespace {

using collada::Element;

// The element that holds the value of an object's or a view's property.
const Element& property(const Element& owner, std::string_view name) {
  for (const Element& one : owner["Properties"].children) {
    if (one.attribute("name") == name && !one.children.empty()) return one.children[0];
  }
  return Element::none;
}

std::string_view value_of(const Element& owner, std::string_view name) {
  return property(owner, name).attribute("value");
}

double number(std::string_view text, double fallback = 0) {
  return parse_number(text).value_or(fallback);
}

glm::dmat4 placement(const glm::dvec3& position, const glm::dvec4& turn) {
  return translation_matrix(position) * (turn == glm::dvec4(0) ? glm::dmat4(1) : rotation_matrix(turn));
}

Color unpack_color(uint32_t rgba, double transparency) {
  Color color = from_srgb8(rgba >> 24, rgba >> 16, rgba >> 8);
  color.a = static_cast<float>(1 - std::clamp(transparency, 0., 0.95));
  return color;
}

// The items of a binary list, which starts with their count.
std::vector<const char*> items_in(const Bytes& list, size_t item_size) {
  std::vector<const char*> items;
  if (list.size() < 4) return items;
  const size_t count = std::min<size_t>(load<uint32_t>(list.data()), (list.size() - 4) / item_size);
  for (size_t i = 0; i < count; ++i) items.push_back(&list.view()[4 + i * item_size]);
  return items;
}

// After a banner come two counts, the points, and for each triangle three corners and three neighbours.
Mesh read_mesh(std::string_view file) {
  constexpr size_t counts_at = 264, header_size = counts_at + 8, point_size = 12, triangle_size = 24;
  const bool has_header = file.size() >= header_size && load<uint32_t>(file.data()) == 0xA0B0C0D0;
  const size_t points = has_header ? load<uint32_t>(&file[counts_at]) : 0;
  const size_t triangles = has_header ? load<uint32_t>(&file[counts_at + 4]) : 0;
  const size_t triangles_at = header_size + points * point_size;
  if (file.size() < triangles_at + triangles * triangle_size)
    throw Error(ErrorCode::invalid_model, "a mesh in the FreeCAD file is damaged");
  Mesh mesh;
  for (size_t i = 0; i < points; ++i) mesh.positions.push_back(load<glm::vec3>(&file[header_size + i * point_size]));
  for (size_t i = 0; i < 3 * triangles; ++i)
    mesh.indices.push_back(load<uint32_t>(&file[triangles_at + i / 3 * triangle_size + i % 3 * 4]));
  return triangles > 0 ? mesh : Mesh();
}

class ProjectReader {
 public:
  explicit ProjectReader(std::string_view bytes)
      : budget_(std::make_shared<UnpackBudget>(bytes.size())), zip_(Bytes(bytes, nullptr), budget_) {}

  Project run() {
    const Element document = parse(std::string(document_name)), looks = parse("GuiDocument.xml");
    std::vector<Object*> in_order;
    for (const Element* data : document["ObjectData"].all("Object")) {
      in_order.push_back(&objects_[data->attribute("name")]);
      in_order.back()->data = data;
    }
    for (const Element* entry : document["Objects"].all("Object"))
      objects_[entry->attribute("name")].type = entry->attribute("type");
    for (const Element* view : looks["ViewProviderData"].all("ViewProvider"))
      objects_[view->attribute("name")].view = view;

    std::set<const Object*> held;
    for (const Object* object : in_order) {
      for (const Object* member : members_of(*object)) held.insert(member);
    }
    for (Object* object : in_order) {
      if (held.contains(object) || !is_shown(*object)) continue;
      const cad::Use use = use_of(*object, 0);
      project_.document.definitions[0].uses.push_back(use);
    }
    return std::move(project_);
  }

 private:
  struct Object {
    std::string_view type;
    const Element *data = &Element::none, *view = &Element::none;
    std::optional<uint32_t> definition;
  };

  Bytes open(const Element& value) {
    const std::string path(value.attribute("file"));
    if (path.empty()) return {};
    const std::optional<Bytes> file = zip_.open(path);
    if (!file) throw Error(ErrorCode::invalid_model, "the FreeCAD file lacks its part {}", quote(path));
    return *file;
  }

  Element parse(const std::string& path) try {
    const Bytes& text = texts_.emplace_back(zip_.open(path).value_or(Bytes()));
    return text.size() == 0 ? Element() : collada::parse_xml(text.view(), decoded_, *budget_);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::invalid_model) throw;
    throw Error(error.code(), "the FreeCAD file's {} is damaged", path);
  }

  // Those of a part, a group, a body, or an array of links.
  std::vector<Object*> members_of(const Object& object) {
    std::vector<Object*> members;
    for (const std::string_view list : {"Group", "ElementList"}) {
      for (const Element& link : property(*object.data, list).children)
        members.push_back(&objects_[link.attribute("value")]);
    }
    return members;
  }

  // Sketches and datum planes are only aids to modelling.
  static bool is_shown(const Object& object) {
    const Element& owner = property(*object.view, "Visibility") ? *object.view : *object.data;
    const bool is_aid = object.type == "PartDesign::Plane" || object.type == "Part::DatumPlane" ||
                        object.type.starts_with("Sketcher::");
    return !is_aid && value_of(owner, "Visibility") != "false";
  }

  static glm::dmat4 placement_of(const Object& object) {
    const Element& place = property(*object.data, "Placement");
    const auto get = [&](std::string_view name) { return number(place.attribute(name)); };
    const Element& scale = property(*object.data, property(*object.data, "LinkedObject") ? "ScaleVector" : "");
    const auto along = [&](std::string_view name) { return number(scale.attribute(name), 1); };
    return placement({get("Px"), get("Py"), get("Pz")}, {get("Q0"), get("Q1"), get("Q2"), get("Q3")}) *
           scale_matrix({along("valueX"), along("valueY"), along("valueZ")});
  }

  cad::Use use_of(Object& object, int depth) { return {define(object, depth), "", placement_of(object)}; }

  // Without its own placement, which a link to it replaces.
  uint32_t define(Object& object, int depth) {
    if (object.definition) return *object.definition;
    if (depth > limits::node_depth) {
      throw Error(ErrorCode::limit_exceeded, "an assembly contains itself, or is nested more than {} deep",
                  limits::node_depth);
    }
    const std::string_view label = value_of(*object.data, "Label");
    cad::Definition definition{.name = std::string(label.empty() ? object.data->attribute("name") : label)};
    std::vector<Color> colors = colors_of(*object.view);
    if (!colors.empty()) definition.color = colors[0];
    // A body's own shape is the outcome of its members, which are the steps that made it.
    const bool is_container = object.type.starts_with("App::") || object.type.starts_with("Assembly::");
    const Bytes shape = is_container ? Bytes() : open(property(*object.data, "Shape"));
    if (const Bytes mesh = open(property(*object.data, "Mesh")); mesh.size() > 0) {
      definition.patches.push_back({read_mesh(mesh.view())});
    } else if (shape.size() == 0) {
      add_members(object, definition, depth);
    }
    object.definition = project_.document.add(std::move(definition));
    if (colors.size() == 1) colors.clear();
    if (shape.size() > 0) project_.shapes.push_back({*object.definition, shape, std::move(colors)});
    return *object.definition;
  }

  void add_members(const Object& object, cad::Definition& definition, int depth) {
    const std::vector<Object*> members = members_of(object);
    for (Object* member : members) {
      if (is_shown(*member)) definition.uses.push_back(use_of(*member, depth + 1));
    }
    const Element& link = property(*object.data, "LinkedObject");
    if (!link || !members.empty()) return;
    if (!link.attribute("file").empty()) {
      return project_.document.warnings.add("missing_file", "left out {}, which is a link into the document {}",
                                            quote(definition.name), quote(link.attribute("file")));
    }
    cad::Use target = use_of(objects_[link.attribute("name")], depth + 1);
    if (value_of(*object.data, "LinkTransform") != "true") target.transform = glm::dmat4(1);
    const Bytes places = open(property(*object.data, "PlacementList"));
    for (const char* place : items_in(places, 7 * sizeof(double))) {
      if (++array_items_ > limits::nodes)
        throw Error(ErrorCode::limit_exceeded, "there are more than {} nodes, counting each instance", limits::nodes);
      definition.uses.push_back(target);
      definition.uses.back().transform =
          placement(load<glm::dvec3>(place), load<glm::dvec4>(place + sizeof(glm::dvec3))) * target.transform;
    }
    if (!definition.uses.empty()) return;
    // Through a nameless body, the link's own node holds what it links to.
    definition.uses.push_back({project_.document.add({.is_body = true, .uses = {target}})});
  }

  // One for the whole, or one for each face.
  std::vector<Color> colors_of(const Element& view) {
    std::vector<Color> colors;
    // From FreeCAD 1.0: the ambient, diffuse, specular and emissive colours, then shininess and transparency.
    const Bytes materials = open(property(view, "ShapeAppearance"));
    for (const char* material : items_in(materials, 24))
      colors.push_back(unpack_color(load<uint32_t>(material + 4), load<float>(material + 20)));
    if (!colors.empty()) return colors;
    const double transparency = number(value_of(view, "Transparency")) / 100;
    const Bytes list = open(property(view, "DiffuseColor"));
    for (const char* color : items_in(list, 4)) colors.push_back(unpack_color(load<uint32_t>(color), transparency));
    const double whole = number(value_of(view, "ShapeColor"), -1);
    if (colors.empty() && whole >= 0 && whole <= UINT32_MAX)
      colors.push_back(unpack_color(static_cast<uint32_t>(whole), transparency));
    return colors;
  }

  std::shared_ptr<UnpackBudget> budget_;
  ZipArchive zip_;
  std::vector<Bytes> texts_;
  std::deque<std::string> decoded_;
  std::map<std::string_view, Object> objects_;  // By name.
  size_t array_items_ = 0;
  Project project_;
};

}  // namespace

Project read_project(std::string_view bytes) {
  return ProjectReader(bytes).run();
}

}  // namespace farframe::freecad
