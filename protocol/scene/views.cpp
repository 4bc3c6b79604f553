#include "protocol/scene/views.h"

#include <algorithm>
#include <set>

#include "base/limits.h"
#include "base/text.h"
#include "protocol/json/patch.h"
#include "protocol/scene/settings.h"

namespace farframe {
namespace {

std::optional<Field> passes_of(const Field& scene) {
  const auto output = scene.find("output");
  return output ? output->find("passes") : std::nullopt;
}

std::string read_name(const Field& field) {
  const std::string& name = field.string();
  if (name.empty() || name.size() > 200 || name[0] == '.' || printable(name) != name ||
      name.find_first_of("/\\:*?\"<>|") != std::string::npos) {
    field.expected("a name for a file: up to 200 bytes, with no leading dot and none of / \\ : * ? \" < > |");
  }
  return name;
}

}  // namespace

bool Views::are_asked_for(const Json& document) {
  const Field scene(document);
  return scene.find("views") || passes_of(scene);
}

Views::Views(const Json& document, OptionValues options)
    : document_(with_member(document, "views", {})), options_(std::move(options)) {
  const Field scene(document);
  if (const auto passes = passes_of(scene); passes && !options_.contains("pass")) {
    scene.require("output").forbid_beside("passes", {"pass"});
    if (passes->size() == 0) passes->expected("at least one pass");
    for (size_t i = 0; i < passes->size(); ++i) {
      const Field name = (*passes)[i];
      const Pass pass = name.blame([&] { return parse_pass(name.string()); });
      if (std::ranges::find(passes_, pass) == passes_.end()) passes_.push_back(pass);
    }
  }

  const auto views = scene.find("views");
  if (!views) {
    views_.push_back({"view"});
    return;
  }
  if (views->size() == 0) views->expected("at least one view");
  if (views->size() > limits::views) {
    throw Error(ErrorCode::limit_exceeded, "there are {} views; the limit is {}", views->size(), limits::views)
        .at(views->pointer());
  }
  std::set<std::string> names;
  for (size_t i = 0; i < views->size(); ++i) {
    const Field view = (*views)[i];
    view.allow_keys({"name", "camera", "patch"});
    const auto name = view.find("name");
    const View& added =
        views_.emplace_back(View{name ? read_name(*name) : std::to_string(i), view.find("camera"), view.find("patch")});
    if (!names.insert(lower_case(added.name)).second)
      name.value_or(view).fail("two views are named {}", quote(added.name));
    if (added.camera) read_camera(*added.camera);
    if (added.patch) added.patch->size();
  }
}

Scene Views::scene(size_t view, SceneReader& reader, Warnings& warnings) const {
  const auto& [name, camera, patch] = views_[view];
  Json document = patch ? apply_patch(document_, *patch) : document_;
  if (camera && document.object()) document = with_member(document, "camera", camera->json());
  try {
    return reader.read(document, options_, warnings);
  } catch (const Error& error) {
    if (!patch) throw;
    // The mistake may be the scene's own.
    reader.read(document_, options_, warnings);
    throw Error(error.code(), "after this patch, at {}: {}", quote(error.pointer().value_or("")), error.what())
        .at(patch->pointer());
  }
}

}  // namespace farframe
