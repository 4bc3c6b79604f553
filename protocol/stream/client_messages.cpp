#include "protocol/stream/client_messages.h"

namespace farframe::stream {
namespace {

template <class Read>
auto as_request(const Read& read) {
  try {
    return read();
  } catch (const Error& error) {
    throw Error(ErrorCode::bad_request, "{}", error.what()).at(error.pointer().value_or(""));
  }
}

Command read_fields(const Field& message) {
  enum class Type { scene, camera, resize, patch, pick, ack };
  switch (message.require("type").choice<Type>({"scene", "camera", "resize", "patch", "pick", "ack"})) {
    case Type::scene:
      message.allow_keys({"type", "seq", "scene"});
      return NewScene{message.require("scene").json()};
    case Type::camera:
      message.allow_keys({"type", "seq", "camera"});
      return NewCamera{message.require("camera")};
    case Type::resize:
      message.allow_keys({"type", "seq", "width", "height", "report"});
      if (const auto report = message.find("report")) report->boolean();
      return Resize{message.require("width").whole_number(1), message.require("height").whole_number(1)};
    case Type::patch:
      message.allow_keys({"type", "seq", "patch"});
      return Patch{message.require("patch")};
    case Type::pick:
      message.allow_keys({"type", "seq", "x", "y"});
      return Pick{message.require("x").number(), message.require("y").number()};
    case Type::ack:
      break;
  }
  message.fail(R"(an acknowledgement is just {{"type": "ack", "frame": NUMBER}})");
}

}  // namespace

std::string_view type_of(const Json& message) {
  const Json* type = message.find("type");
  return type && type->string() ? *type->string() : std::string_view();
}

Json seq_of(const Json& message) {
  const Json* seq = message.find("seq");
  return seq && seq->number() ? *seq : Json();
}

Command read_command(const Json& message, double last_seq) {
  return as_request([&] {
    const Field field(message);
    if (!message.object()) field.expected("an object");
    Command command = read_fields(field);
    const Field seq = field.require("seq");
    if (seq.number(0) <= last_seq) seq.expected(fmt::format("a seq above the last one, which was {}", last_seq));
    return command;
  });
}

uint32_t read_ack(const Json& message, uint32_t last_frame) {
  return as_request([&] { return Field(message).require("frame").whole_number(0, last_frame); });
}

std::string scene_message(const Json& scene) {
  return Json(Json::Object{{"type", "scene"}, {"seq", 0}, {"scene", scene}}).dump();
}

}  // namespace farframe::stream
