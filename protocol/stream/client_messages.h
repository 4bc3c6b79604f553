#pragma once

#include <map>

#include "protocol/json/field.h"

// What a stream's client sends. Each reader throws `bad_request`, with a pointer into the message.
namespace farframe::stream {

struct NewScene {
  std::optional<Json> scene;  // Unset is the asset's.
  std::string asset;          // A stored scene, whose zip holds the files that paths name. May be empty.
};
struct NewOptions {
  std::map<std::string, std::optional<std::string>> changes;  // An option that has no value is unset.
};
struct FitCamera {
  std::optional<std::string> parts;  // As the option `only` has them.
  Json camera;                       // What differs from the present direction and lens.
  bool moves = true;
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
  bool snaps = false;
};
using Command = std::variant<NewScene, NewOptions, FitCamera, NewCamera, Resize, Patch, Pick>;

// The message's `type`, or empty.
std::string_view type_of(const Json& message);
// The message's `seq` if it has one that an error can name, or null.
Json seq_of(const Json& message);

// Any message but an `ack`. Its `seq` must be above `last_seq`.
Command read_command(const Json& message, double last_seq);

struct Ack {
  uint32_t frame;
  bool wants_key_frame = false;
};
// Its frame can't be past `last_frame`.
Ack read_ack(const Json& message, uint32_t last_frame);

// Messages that set these.
std::string scene_message(const NewScene& scene);
std::string camera_message(const Json& camera);

}  // namespace farframe::stream
