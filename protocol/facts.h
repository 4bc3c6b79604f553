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

// The counts and bounds of a tree. Triangles, lines, points and vertices count each visible instance.
Json::Object geometry_facts(const Node& root);

// Those, with the model's unit, up axis, and the names that options can choose from.
Json::Object model_facts(const Model& model);

// One "name  value" line for each fact but the warnings, for a terminal.
std::string facts_as_text(const Json& facts);

}  // namespace farframe
