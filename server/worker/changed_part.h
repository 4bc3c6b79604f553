#pragma once

#include <map>
#include <optional>

#include "protocol/json/json.h"

namespace farframe {

// A small scene that has a mistake if a patch brought one into a large scene.
struct ChangedPart {
  // The nodes that are new or changed, with those above them, and the definitions that are new or that they name.
  Json scene;
  bool edits_a_material = false;                           // Nodes that are left out may use it.
  std::map<std::string, std::string, std::less<>> places;  // The JSON Pointers of its nodes, here and in the whole.

  std::string in_whole(const std::string& pointer) const;
};

// `before` must be a good scene, and `after` must share with it what the patch did not touch. Empty if the change can
// make a mistake of something that it did not touch, as when it takes a definition away.
std::optional<ChangedPart> changed_part(const Json& before, const Json& after);

}  // namespace farframe
