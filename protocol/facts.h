#pragma once

#include <set>

#include "protocol/json/json.h"
#include "renderer/scene/model.h"

// What a file holds, as `farframe info` and GET /v1/assets/ID tell it.
namespace farframe {

// The distinct things in a tree, however often each is instanced.
struct Contents {
  explicit Contents(const Node& root);

  size_t nodes = 0;
  std::set<const Mesh*> meshes;
  std::set<const Material*> materials;
  std::set<const EncodedImage*> images;
};

Json to_json(const glm::dvec3& point);
// Null if it is empty.
Json to_json(const Box<double>& box);

// The counts and bounds of a tree. Triangles, lines, points and vertices count each visible instance.
Json::Object geometry_facts(const Node& root);

// Those, with the model's unit, up axis, and the names that options can choose from.
Json::Object model_facts(const Model& model);

// Adds the area, the volume or why it has none, the shells, and whether it is watertight.
void add_measures(const Node& root, Json::Object& facts);
// The same, and then `parts`, with those of each. The root is a model's.
void add_parts(const Node& root, Json::Object& facts);

// One "name  value" line for each fact but the warnings, and a table of any parts, for a terminal.
std::string facts_as_text(const Json& facts);

}  // namespace farframe
