#include "server/worker/scene_file.h"

#include <algorithm>

#include "base/text.h"
#include "protocol/scene/scene_reader.h"
#include "renderer/import/files/paths.h"
#include "renderer/import/import.h"
#include "renderer/import/reader.h"

namespace farframe {
namespace {

bool is_scene_text(std::string_view text) {
  return looks_like_json(text) && !is_gltf(text);
}

// Zipping a folder puts everything inside it, so the top is the deepest folder that holds all the files.
std::optional<std::string> only_top_json(std::vector<std::string> paths) {
  std::erase_if(paths, [](const std::string& path) {
    return ("/" + path).find("/.") != std::string::npos || path.starts_with("__MACOSX/");
  });
  if (paths.empty()) return std::nullopt;
  const auto [first, last] = std::ranges::minmax(paths);
  const std::string_view top = folder_of({first.begin(), std::ranges::mismatch(first, last).in1});
  std::erase_if(paths, [&](const std::string& path) { return folder_of(path) != top || ending_of(path) != "json"; });
  return paths.size() == 1 ? std::optional(paths[0]) : std::nullopt;
}

}  // namespace

std::optional<SceneFile> find_scene(const Bytes& file) {
  std::unique_ptr<Folder> bundle = open_bundle(file);
  if (!bundle) {
    const Bytes text = decode_text(file);
    if (!is_scene_text(text.view())) return std::nullopt;
    return SceneFile{Json::parse(text.view())};
  }
  const auto path = only_top_json(bundle->list());
  if (!path) return std::nullopt;
  // Models often come with a .json of their own, which need not even be valid.
  const Bytes text = decode_text(bundle->open(*path).value_or(Bytes()));
  if (!is_scene_text(text.view()) || text.view().find("\"nodes\"") == std::string_view::npos) return std::nullopt;
  const Json document = Json::parse(text.view());
  const Json* nodes = document.find("nodes");
  if (!nodes || !nodes->array()) return std::nullopt;
  return SceneFile{document, std::move(bundle), *path};
}

}  // namespace farframe
