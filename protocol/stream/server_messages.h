#pragma once

#include "protocol/json/json.h"
#include "protocol/worker/messages.h"
#include "renderer/scene/camera.h"

// What a stream's client receives.
namespace farframe::stream {

// `camera` has been through fit_camera.
std::string loaded_message(const Json& seq, const Box<double>& bounds, const Camera& camera, const Warnings& warnings);

struct Hit {
  std::string name;     // Empty if the node has none.
  std::string pointer;  // To the node in the scene.
  glm::dvec3 position;
};
std::string picked_message(const Json& seq, const std::optional<Hit>& hit);

std::string error_message(const Json& seq, const Error& error);

// All of a frame that comes before its image.
std::string frame_head(uint32_t number, double seq, bool is_final, const message::StreamFrame& frame);
// What ends a stream that shows this asset.
Error deleted_asset(std::string_view id);

}  // namespace farframe::stream
