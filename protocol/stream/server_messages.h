#pragma once

#include "protocol/json/json.h"
#include "protocol/worker/messages.h"
#include "renderer/scene/camera.h"

// What a stream's client receives.
namespace farframe::stream {

// A camera that has been through fit_camera, as a scene would give it.
Json pinned_camera(const Camera& camera, const Box<double>& bounds);

struct Animation {
  std::string name;
  double duration;  // Seconds.
};
struct Loaded {
  Box<double> bounds;
  Camera camera;  // It has been through fit_camera.
  Warnings warnings;
  std::vector<Animation> animations;
  bool is_transparent = false;
};
std::string loaded_message(const Json& seq, const Loaded& loaded);

struct Hit {
  std::string name;     // Empty if the node has none.
  std::string pointer;  // To the node in the scene.
  uint32_t part = 0;    // 0 outside a model.
  std::string part_name;
  glm::dvec3 position;
  std::optional<glm::dvec3> normal;
  std::string_view snapped;  // "corner", "edge" or empty.
};
std::string picked_message(const Json& seq, const std::optional<Hit>& hit);

std::string error_message(const Json& seq, const Error& error);

// All of a frame that comes before its image.
std::string frame_head(uint32_t number, double seq, bool is_final, const message::StreamFrame& frame);
// What ends a stream that shows this asset.
Error deleted_asset(std::string_view id);

}  // namespace farframe::stream
