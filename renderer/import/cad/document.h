#pragma once

#include "renderer/scene/node.h"

// What any CAD file comes to once it is meshed, in millimetres. It passes from the converter to a worker.
namespace farframe::cad {

// Triangles of one colour.
struct Patch {
  Mesh mesh;
  std::optional<Color> color;
};

// An instance of a definition.
struct Use {
  uint32_t definition = 0;
  std::string name;  // Empty for the definition's.
  glm::dmat4 transform{1};
  std::optional<Color> color;  // It repaints all that is under it.

  auto fields() { return std::tie(definition, name, transform, color); }
};

// An assembly, a part, or one of a part's bodies.
struct Definition {
  std::string name;
  bool is_body = false;        // It needs no node of its own where it is all that a part holds.
  std::optional<Color> color;  // For whatever under it has none.
  std::vector<Patch> patches;
  std::optional<StatedMeasures> measures;
  std::vector<Use> uses;
  std::string file;  // Another STEP file, whose content this stands for.
};

struct Document {
  uint32_t add(Definition definition) {
    definitions.push_back(std::move(definition));
    return static_cast<uint32_t>(definitions.size() - 1);
  }

  std::vector<Definition> definitions{1};  // The first is the root.
  Warnings warnings;
};

std::string encode(Document document);
// Throws if the bytes are malformed. It checks no index, and the meshes are not finished.
Document decode(std::string_view bytes);

}  // namespace farframe::cad
