#pragma once

#include "protocol/options.h"
#include "protocol/scene/memo.h"
#include "protocol/scene/mesh.h"
#include "protocol/scene/sources.h"

namespace farframe {

// Whether a file's text is JSON rather than a model.
bool looks_like_json(std::string_view text);

// The scene that shows a model by itself.
Scene bare_scene(const Model& model, Settings settings, Sources& sources);

// Turns scene JSON into a Scene. Reading a patched copy of a document reuses the meshes, models and images that the
// patch did not touch.
class SceneReader {
 public:
  explicit SceneReader(Sources& sources) : sources_(sources) {}

  // The options override the document. Throws an Error with a pointer. `views` is left to PictureSet.
  Scene read(const Json& document, const OptionValues& options, Warnings& warnings);
  // The same for a part of the last document, so it forgets none of the rest.
  Scene read_part(const Json& document, const OptionValues& options, Warnings& warnings);

 private:
  class Reading;

  Sources& sources_;
  Memo<MeshPieces> meshes_;
  MeshArrays arrays_;
  Memo<std::shared_ptr<const EncodedImage>> images_;
};

}  // namespace farframe
