#pragma once

#include "protocol/json/json.h"
#include "protocol/worker/messages.h"

namespace farframe {

// The files that the options `sizes`, `views`, `turntable` and `facts` ask for, all from one load of a model.
class PictureSet {
 public:
  static constexpr std::string_view facts_name = "facts.json";

  // Takes any picture options beside those four. Throws `invalid_option` or `limit_exceeded`.
  explicit PictureSet(OptionValues options);
  static void check(const OptionValues& options) { const PictureSet checked(options); }

  // Sets the job's options and, if any of the four was given, its plan. The files then come as parts.
  void plan(message::Job& job) const;

  // As in "picture.png", "front.256.png" and "turntable.webp". The facts are not among them.
  const std::vector<std::string>& pictures() const { return pictures_; }
  // The options that they all share.
  const OptionValues& common() const { return common_; }
  // What a file of a set adds to the name of its model: ".png" for "picture.png", and ".256.png" for "256.png".
  static std::string suffix(std::string_view name);

 private:
  OptionValues common_;
  std::vector<std::string> pictures_;
  std::string plan_;
};

}  // namespace farframe
