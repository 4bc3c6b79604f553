#pragma once

#include "protocol/json/field.h"

// What a stream's client sends. Each reader throws `bad_request`, with a pointer into the message.
namespace farframe::stream {

struct NewScene {
  Json scene;
};
struct NewCamera {
  Field camera;
};
struct Resize {
  uint32_t width, height;
};
struct Patch {
  Field operations;
};
struct Pick {
  double x, y;
};
using Command = std::variant<NewScene, NewCamera, Resize, Patch, Pick>;

// The message's `type`, or empty.
std::string_view type_of(const Json& message);
// The message's `seq` if it has one that an error can name, or null.
Json seq_of(const Json& message);

// Any message but an `ack`. Its `seq` must be above `last_seq`.
Command read_command(const Json& message, double last_seq);
// The frame that an `ack` names, which can't be past `last_frame`.
uint32_t read_ack(const Json& message, uint32_t last_frame);

// A message that sets this scene.
std::string scene_message(const Json& scene);

}  // namespace farframe::stream
