#pragma once

#include "protocol/scene/scene_reader.h"

namespace farframe {

// The many files that one job makes from one load. Either the options `sizes`, `views`, `turntable` and `facts` ask for
// them, or else a scene does: by those keys in its `output`, or by its own `views` and `passes`.
class PictureSet {
 public:
  static constexpr std::string_view facts_name = "facts.json";
  // The file that comes after the pictures.
  enum class Summary { none, facts, index };

  struct View {
    // Distinct, and safe as a file's name on any system. It is the whole name, as in "picture.png", "front.256.png"
    // and "turntable.webp", unless the set has an index: each pass then adds its own name and ending.
    std::string name;
    std::optional<Field> camera, patch;  // These change the scene's document.
    OptionValues options;                // These change its settings.
    int frames = 0;                      // Of a turntable that is added to stills.
  };

  // Checks every view's name and camera, so that most mistakes show before any picture is made.
  explicit PictureSet(OptionValues options = {}, const Json& document = {});

  // Empty if the answer is one picture, and not a set.
  const std::vector<View>& views() const { return views_; }
  // Empty if each view has just the pass that its settings name.
  const std::vector<Pass>& passes() const { return passes_; }
  Summary summary() const { return summary_; }
  // Whether the one picture, or each view, is a WebM or a GIF: of a turntable with this many frames, or else of an
  // animation.
  bool is_video() const { return is_video_; }
  int turntable() const { return turntable_; }

  // Through one reader, the views share whatever their patches leave alone. An Error points into the view.
  Scene scene(const View& view, SceneReader& reader, Warnings& warnings) const;

  // What a file of a set adds to the name of its model: ".png" for "picture.png", and ".256.png" for "256.png".
  static std::string suffix(std::string_view name);

 private:
  void add_variations(const Options& asked);
  void add_own_views(const Field& scene);

  Json document_;
  OptionValues options_;
  std::vector<View> views_;
  std::vector<Pass> passes_;
  Summary summary_ = Summary::none;
  bool is_video_ = false;
  int turntable_ = 0;
};

}  // namespace farframe
