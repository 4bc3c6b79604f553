#pragma once

#include <memory>
#include <string_view>

#include <assimp/scene.h>

namespace farframe::assimp {

struct Format {
  std::string_view ending;  // Picks the importer.
  std::string_view name;    // For messages.
  // The importer uses the root's transform to change axes and units, which we leave as they are in the file.
  bool root_converts = false;
  // Textures may be projected from a plane, a cylinder or a sphere, for which assimp can make UVs.
  bool projects_textures = false;
  // Materials have no slot for an opacity map, so a colour texture's alpha is that.
  bool alpha_is_opacity = false;
};

using ScenePtr = std::shared_ptr<const aiScene>;

// Runs one importer on the bytes, with no way to open another file. Throws an Error if it fails.
ScenePtr load_scene(std::string_view bytes, const Format& format);

inline std::string_view view(const aiString& text) {
  return {text.data, strnlen(text.data, sizeof text.data)};
}

}  // namespace farframe::assimp
