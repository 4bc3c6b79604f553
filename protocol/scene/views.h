#pragma once

#include "protocol/scene/scene_reader.h"

namespace farframe {

// The many pictures that a scene's `views` and `passes` ask for.
class Views {
 public:
  // Whether the answer to this document is many files, not one picture.
  static bool are_asked_for(const Json& document);

  // Checks every view's name and camera, so that most mistakes show before any picture is made.
  Views(const Json& document, OptionValues options);

  size_t size() const { return views_.size(); }
  // Distinct, and safe as a file's name on any system.
  const std::string& name(size_t view) const { return views_[view].name; }
  // Empty if each view has just the pass that its settings name.
  const std::vector<Pass>& passes() const { return passes_; }

  // Through one reader, the views share whatever their patches leave alone. An Error points into the view.
  Scene scene(size_t view, SceneReader& reader, Warnings& warnings) const;

 private:
  struct View {
    std::string name;
    std::optional<Field> camera, patch;
  };

  Json document_;
  OptionValues options_;
  std::vector<View> views_;
  std::vector<Pass> passes_;
};

}  // namespace farframe
