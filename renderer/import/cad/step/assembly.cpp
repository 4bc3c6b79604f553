// A product's shape is some representations, each a list of items with units of its own:
//
//   PRODUCT_DEFINITION ← PRODUCT_DEFINITION_SHAPE ← SHAPE_DEFINITION_REPRESENTATION → representation → solids
//          ↑ ↑                                                                          ↑ ↑
//   NEXT_ASSEMBLY_USAGE_OCCURRENCE ← PRODUCT_DEFINITION_SHAPE ← CONTEXT_DEPENDENT_… → relationship → transformation
//
// An occurrence says that one product is in another, and a relationship between their representations says where. A
// MAPPED_ITEM may say that instead. A relationship with no transformation adds a representation to a product's.

#include "renderer/import/cad/step/assembly.h"

#include <algorithm>
#include <set>

#include "base/limits.h"
#include "base/text.h"
#include "renderer/import/cad/step/external_files.h"
#include "renderer/import/cad/step/tessellated.h"

namespace farframe::step {
namespace {

using Items = std::vector<Item>;

bool is_product(const Item& item) {
  return item.is_any({"PRODUCT_DEFINITION", "PRODUCT_DEFINITION_WITH_ASSOCIATED_DOCUMENTS"});
}

bool has_faces(const Item& item) {
  return is_solid(item) || item.is_any({"SHELL_BASED_SURFACE_MODEL", "FACE_BASED_SURFACE_MODEL", "OPEN_SHELL",
                                        "CLOSED_SHELL", "ADVANCED_FACE", "FACE_SURFACE"});
}

// One that is given by a recipe, such as a sweep or a Boolean operation, and not by its faces.
bool is_procedural(const Item& item) {
  const std::string_view type = item.type();
  return (type.ends_with("_SOLID") && !is_tessellated(item)) || type.starts_with("SOLID_") ||
         type.starts_with("RIGHT_") || item.is_any({"BLOCK", "SPHERE", "TORUS", "BOOLEAN_RESULT"});
}

// Only such a representation means its loose surfaces as the shape. In others they are construction geometry.
bool is_bounded_surfaces(const Item& item, const Item& representation) {
  return item.is("GEOMETRIC_SET") && representation.is("GEOMETRICALLY_BOUNDED_SURFACE_SHAPE_REPRESENTATION");
}

// Programs fill in a name that the user never gave.
std::string name_in(const Item& text) {
  const std::string name(trim(text.text()));
  return equal_ignoring_case(name, "none") || name.starts_with("Open CASCADE STEP translator") ? "" : name;
}

Item items_of(const Item& representation) {
  return representation.attributes_of("REPRESENTATION", 0)[1];
}

Units units_in(const Item& representation) {
  return units_of(representation.attributes_of("REPRESENTATION", 0)[2]);
}

struct Relationship {
  explicit Relationship(const Item& item)
      : first(item.attributes_of("REPRESENTATION_RELATIONSHIP", 0)[2]),
        second(item.attributes_of("REPRESENTATION_RELATIONSHIP", 0)[3]),
        transformation(item.attributes_of("REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION", 4)[0]) {}

  Item first, second, transformation;
};

class AssemblyReader {
 public:
  explicit AssemblyReader(const ExchangeFile& file)
      : file_(file), assembly_{{.warnings = file.warnings}, {}, Styles(file)}, external_(find_external_files(file)) {}

  Assembly run() {
    index_products();
    index_relationships();
    std::vector<cad::Use> roots;
    for (const Item& product : file_.all({"PRODUCT_DEFINITION", "PRODUCT_DEFINITION_WITH_ASSOCIATED_DOCUMENTS"})) {
      // One with no shape at all may stand for a document.
      const bool has_shape = shapes_.contains(product.id()) || occurrences_.contains(product.id());
      if (has_shape && !components_.contains(product.id())) roots.push_back({define(product, 0)});
    }
    if (!has_content_) roots = stray_bodies();
    assembly_.document.definitions[0].uses = std::move(roots);
    return std::move(assembly_);
  }

 private:
  template <class T>
  using ById = std::unordered_map<uint64_t, T>;

  void index_products() {
    for (const Item& link : file_.all({"SHAPE_DEFINITION_REPRESENTATION"})) {
      const Item subject = link[0][2], representation = link[1];
      if (subject.is("SHAPE_ASPECT")) aspects_[subject[2][2].id()].push_back(representation);
      shapes_[subject.id()].push_back(representation);
      if (is_product(subject)) owners_.try_emplace(representation.id(), subject);
    }
    for (const Item& occurrence :
         file_.all({"NEXT_ASSEMBLY_USAGE_OCCURRENCE", "QUANTIFIED_ASSEMBLY_COMPONENT_USAGE"})) {
      const Item own = occurrence.attributes_of("PRODUCT_DEFINITION_RELATIONSHIP", 0);
      if (!is_product(own[3]) || !is_product(own[4])) continue;
      occurrences_[own[3].id()].push_back(own);
      components_.insert(own[4].id());
    }
  }

  void index_relationships() {
    std::set<uint64_t> placing;
    for (const Item& link : file_.all({"CONTEXT_DEPENDENT_SHAPE_REPRESENTATION"})) {
      placements_[link[1][2].id()] = link[0];
      placing.insert(link[0].id());
    }
    for (const Item& item : file_.all({"SHAPE_REPRESENTATION_RELATIONSHIP"})) {
      const Relationship relationship(item);
      if (placing.contains(item.id())) continue;
      if (relationship.transformation) {
        placed_within_[relationship.second.id()].push_back(item);
      } else {
        joined_[relationship.first.id()].push_back(relationship.second);
        joined_[relationship.second.id()].push_back(relationship.first);
      }
    }
  }

  // Shared lists could make a small file stand for any amount of work.
  void spend(size_t steps) {
    if ((steps_ += steps) > limits::nodes + 8 * file_.size())
      throw Error(ErrorCode::limit_exceeded, "there are more than {} nodes, counting each instance", limits::nodes);
  }

  // Those that are given and all that are joined to them, without another product's.
  Items joined_to(Items representations, const Item& product) {
    std::set<uint64_t> seen;
    std::erase_if(representations, [&](const Item& one) { return !one || !seen.insert(one.id()).second; });
    for (size_t i = 0; i < representations.size(); ++i) {
      for (const Item& other : joined_[representations[i].id()]) {
        spend(1);
        const auto owner = owners_.find(other.id());
        const bool is_anothers = owner != owners_.end() && owner->second.id() != product.id();
        if (other && !is_anothers && seen.insert(other.id()).second) representations.push_back(other);
      }
    }
    return representations;
  }

  // Of a product, or of a representation that is no product's.
  uint32_t define(const Item& subject, int depth) {
    if (const auto known = defined_.find(subject.id()); known != defined_.end()) return known->second;
    if (depth > limits::node_depth) {
      throw Error(ErrorCode::limit_exceeded, "an assembly contains itself, or is nested more than {} deep",
                  limits::node_depth);
    }
    cad::Definition definition;
    if (is_product(subject)) {
      const Item product = subject[2][2];
      definition.name = name_in(product[1]).empty() ? name_in(product[0]) : name_in(product[1]);
      fill_product(subject, definition, depth);
    } else {
      definition = {.name = name_in(subject[0]), .is_body = true};
      add_shapes(joined_to({subject}, subject), {}, definition, depth);
    }
    return defined_[subject.id()] = assembly_.document.add(std::move(definition));
  }

  void fill_product(const Item& product, cad::Definition& definition, int depth) {
    Items representations = joined_to(shapes_[product.id()], product);
    std::set<uint64_t> own, placed;
    for (const Item& representation : representations) own.insert(representation.id());
    Items unplaced;
    for (const Item& occurrence : occurrences_[product.id()]) {
      const Items& shapes = shapes_[occurrence.id()];
      const auto placement = placements_.find(occurrence.id());
      if (placement == placements_.end()) {
        representations.insert(representations.end(), shapes.begin(), shapes.end());
        unplaced.push_back(occurrence);
        continue;
      }
      const Relationship relationship(placement->second);
      // The first should be the component's, but some programs have them the other way round.
      const bool is_reversed = own.contains(relationship.first.id()) && !own.contains(relationship.second.id());
      const glm::dmat4 transform = transform_of(relationship);
      std::optional<Color> color = assembly_.styles.in_context(placement->second);
      if (!color && !shapes.empty()) color = assembly_.styles.in_context(shapes[0]);
      definition.uses.push_back(
          {define(occurrence[4], depth + 1), "", is_reversed ? inverse(transform) : transform, color});
      placed.insert(occurrence[4].id());
    }
    add_shapes(joined_to(representations, product), placed, definition, depth);

    std::set<uint32_t> used;
    for (const cad::Use& use : definition.uses) used.insert(use.definition);
    for (const Item& occurrence : unplaced) {
      if (const uint32_t part = define(occurrence[4], depth + 1); !used.contains(part))
        definition.uses.push_back({part});
    }
    // Some older programs hang a part's surfaces on its aspects.
    if (definition.uses.empty()) add_shapes(joined_to(aspects_[product.id()], product), {}, definition, depth);
    representations.push_back(product);
    for (const Item& subject : representations) {
      if (definition.uses.empty() && external_.contains(subject.id())) definition.file = external_[subject.id()];
    }
    has_content_ |= !definition.file.empty();
  }

  // From the first representation to the second.
  glm::dmat4 transform_of(const Relationship& relationship) {
    const Item& transformation = relationship.transformation;
    if (!transformation) return glm::dmat4(1);
    if (!transformation.is("ITEM_DEFINED_TRANSFORMATION"))
      return read_placement(transformation, units_in(relationship.second));
    Item from = transformation[2], to = transformation[3];
    if (holds(relationship.second, from) && holds(relationship.first, to) && !holds(relationship.first, from))
      std::swap(from, to);
    return read_placement(to, units_in(relationship.second)) *
           inverse(read_placement(from, units_in(relationship.first)));
  }

  bool holds(const Item& representation, const Item& item) {
    const auto [members, is_new] = members_.try_emplace(representation.id());
    for (const Item& member : is_new ? items_of(representation).items() : Items()) members->second.insert(member.id());
    return members->second.contains(item.id());
  }

  Item owner_of(const Item& representation) const {
    const auto owner = owners_.find(representation.id());
    return owner == owners_.end() ? representation : owner->second;
  }

  // `placed` are the products that have their places already.
  void add_shapes(const Items& representations, const std::set<uint64_t>& placed, cad::Definition& definition,
                  int depth) {
    const Styles& styles = assembly_.styles;
    std::vector<cad::Use> exact;
    std::vector<std::pair<Item, Units>> tessellated;
    std::set<uint64_t> seen;
    for (const Item& representation : representations) {
      const Units units = units_in(representation);
      if (!definition.color) definition.color = styles.of(representation);
      spend(1 + items_of(representation).size() + placed_within_[representation.id()].size());
      for (const Item& item : items_of(representation).items()) {
        if (!seen.insert(item.id()).second) continue;
        if (has_faces(item) || is_bounded_surfaces(item, representation)) exact.push_back({define_body(item, units)});
        if (is_tessellated(item)) tessellated.emplace_back(item, units);
        if (is_procedural(item)) {
          assembly_.document.warnings.add("missing_solid",
                                          "left out #{}, a {}: only solids given by their faces are read", item.id(),
                                          item.type().substr(0, 64));
        }
        if (!item.is("MAPPED_ITEM")) continue;
        const Item own = item.attributes_of("MAPPED_ITEM", 1), source = own[0][1];
        // Cameras and annotations are mapped too.
        if (!source.type().ends_with("SHAPE_REPRESENTATION") || placed.contains(owner_of(source).id())) continue;
        const glm::dmat4 transform =
            read_placement(own[1], units) * inverse(read_placement(own[0][0], units_in(source)));
        definition.uses.push_back({define(owner_of(source), depth + 1), "", transform, styles.of(item)});
      }
      for (const Item& item : placed_within_[representation.id()]) {
        const Relationship relationship(item);
        const bool is_loose = !owners_.contains(relationship.first.id());
        if (is_loose)
          definition.uses.push_back({define(relationship.first, depth + 1), "", transform_of(relationship)});
      }
    }
    definition.uses.insert(definition.uses.end(), exact.begin(), exact.end());
    // Beside exact solids, triangles are a second copy of them.
    if (!exact.empty()) return;
    for (const auto& [item, units] : tessellated) definition.uses.push_back({define_body(item, units)});
  }

  uint32_t define_body(const Item& item, const Units& units) {
    if (const auto known = defined_.find(item.id()); known != defined_.end()) return known->second;
    has_content_ = true;
    cad::Definition body{.name = name_in(item.attributes_of("REPRESENTATION_ITEM", 0)[0]),
                         .is_body = true,
                         .color = assembly_.styles.of(item)};
    if (is_tessellated(item)) body.patches = read_tessellated(item, units, assembly_.styles, corners_);
    const uint32_t index = assembly_.document.add(std::move(body));
    if (!is_tessellated(item)) assembly_.bodies.push_back({index, item, units});
    return defined_[item.id()] = index;
  }

  // For a file whose products lead to nothing.
  std::vector<cad::Use> stray_bodies() {
    cad::Definition all;
    add_shapes(
        file_.all({"SHAPE_REPRESENTATION", "ADVANCED_BREP_SHAPE_REPRESENTATION", "FACETED_BREP_SHAPE_REPRESENTATION",
                   "MANIFOLD_SURFACE_SHAPE_REPRESENTATION", "TESSELLATED_SHAPE_REPRESENTATION"}),
        {}, all, 0);
    return std::move(all.uses);
  }

  const ExchangeFile& file_;
  Assembly assembly_;
  ById<std::string> external_;
  ById<Items> shapes_, aspects_;  // The representations of a product or an occurrence, and of a product's aspects.
  ById<Item> owners_;             // The product of a representation.
  ById<Items> occurrences_;       // In a product.
  std::set<uint64_t> components_;
  ById<Item> placements_;  // The relationship that places an occurrence.
  ById<Items> joined_, placed_within_;
  ById<std::set<uint64_t>> members_;
  ById<uint32_t> defined_;
  size_t steps_ = 0, corners_ = 0;
  bool has_content_ = false;
};

}  // namespace

Assembly read_assembly(const ExchangeFile& file) try { return AssemblyReader(file).run(); } catch (const Error& error) {
  if (error.code() != ErrorCode::invalid_model) throw;
  throw Error(error.code(), "the STEP file's assembly can't be read: {}", error.what());
}

bool is_solid(const Item& item) {
  return item.is_any({"MANIFOLD_SOLID_BREP", "BREP_WITH_VOIDS", "FACETED_BREP"});
}

}  // namespace farframe::step
