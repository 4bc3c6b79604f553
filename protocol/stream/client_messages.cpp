#include "protocol/stream/client_messages.h"

#include "protocol/asset_id.h"
#include "protocol/scene/settings.h"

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

NewScene read_scene(const Field& message) {
  message.allow_keys({"type", "seq", "scene", "asset"});
  const auto asset = message.find("asset");
  if (asset && !is_asset_id(asset->string())) asset->expected("an asset's id");
  if (asset && !message.find("scene")) return {std::nullopt, asset->string()};
  return {message.require("scene").json(), asset ? asset->string() : ""};
}

NewOptions read_changes(const Field& message) {
  message.allow_keys({"type", "seq", "options", "report"});
  if (const auto report = message.find("report")) report->boolean();
  const Field options = message.require("options");
  if (!options.json().object()) options.expected("an object");
  NewOptions read;
  for (const auto& [name, value] : *options.json().object()) {
    const auto given = options.find(name);
    if (!read.changes.emplace(name, given ? std::optional(option_text(*given)) : std::nullopt).second)
      options.fail("an option is given twice");
  }
  return read;
}

FitCamera read_fit(const Field& message) {
  message.allow_keys({"type", "seq", "parts", "camera", "move"});
  FitCamera read{.camera = Json::Object()};
  if (const auto parts = message.find("parts")) {
    Options checked;
    read_option(*parts, find_option("only"), checked);
    if (!checked.arrangement.only.empty()) read.parts = option_text(*parts);
  }
  if (const auto camera = message.find("camera")) {
    read_camera(*camera);
    read.camera = camera->json();
  }
  message.read("move", read.moves);
  return read;
}

Pick read_pick(const Field& message) {
  message.allow_keys({"type", "seq", "x", "y", "snap"});
  Pick read{message.require("x").number(), message.require("y").number()};
  message.read("snap", read.snaps);
  return read;
}

Command read_fields(const Field& message) {
  enum class Type { scene, options, fit, camera, resize, patch, pick, ack };
  switch (
      message.require("type").choice<Type>({"scene", "options", "fit", "camera", "resize", "patch", "pick", "ack"})) {
    case Type::scene:
      return read_scene(message);
    case Type::options:
      return read_changes(message);
    case Type::fit:
      return read_fit(message);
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
      return read_pick(message);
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

Ack read_ack(const Json& message, uint32_t last_frame) {
  return as_request([&] {
    const Field field(message);
    Ack ack{field.require("frame").whole_number(0, last_frame)};
    field.read("key", ack.wants_key_frame);
    return ack;
  });
}

std::string scene_message(const NewScene& scene) {
  Json::Object members{{"type", "scene"}, {"seq", 0}};
  if (!scene.asset.empty()) members.emplace_back("asset", scene.asset);
  if (scene.scene) members.emplace_back("scene", *scene.scene);
  return Json(std::move(members)).dump();
}

std::string camera_message(const Json& camera) {
  return Json(Json::Object{{"type", "camera"}, {"seq", 0}, {"camera", camera}}).dump();
}

}  // namespace farframe::stream
