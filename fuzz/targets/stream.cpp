// What a stream's client sends, one message on each line: scenes, cameras and JSON Patches, through one reader.

#include <algorithm>

#include "fuzz/support/inline_sources.h"
#include "fuzz/support/target.h"
#include "fuzz/support/walk.h"
#include "protocol/json/patch.h"
#include "protocol/scene/scene_reader.h"
#include "protocol/scene/settings.h"
#include "protocol/stream/client_messages.h"

namespace farframe::fuzz {
namespace {

Json changed(const Json& document, const stream::Command& command) {
  if (const auto* scene = std::get_if<stream::NewScene>(&command)) return scene->scene.value_or(document);
  if (const auto* camera = std::get_if<stream::NewCamera>(&command)) {
    read_camera(camera->camera);
    return with_member(document, "camera", camera->camera.json());
  }
  const auto* patch = std::get_if<stream::Patch>(&command);
  if (!patch) return document;
  const std::string before = document.dump();
  Json patched = apply_patch(document, patch->operations);
  expect(document.dump() == before, "a patch leaves the original alone");
  return patched;
}

}  // namespace

bool run(std::string_view input) {
  if (!input.starts_with(R"({"type")")) return false;
  InlineSources sources;
  SceneReader reader(sources);
  Json document = Json::Object{{"nodes", Json::Array()}};
  while (!input.empty()) {
    const std::string_view line = input.substr(0, input.find('\n'));
    input.remove_prefix(std::min(input.size(), line.size() + 1));
    attempt([&] {
      const Json message = Json::parse(line);
      if (stream::type_of(message) == "ack") return void(stream::read_ack(message, 2));
      const Json next = changed(document, stream::read_command(message, -1));
      if (next.identity() == document.identity()) return;
      Warnings warnings;
      walk(reader.read(next, {}, warnings));
      document = next;
    });
  }
  // A worker that takes over the stream is given this.
  const std::string snapshot = stream::scene_message({document});
  try {
    expect(*Json::parse(snapshot).find("scene") == document, "a snapshot holds the scene");
  } catch (const Error& error) {
    expect(false, fmt::format("a snapshot can be read, but {}", error.what()));
  }
  return true;
}

}  // namespace farframe::fuzz
