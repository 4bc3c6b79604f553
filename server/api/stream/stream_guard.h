#pragma once

#include "protocol/json/json.h"
#include "protocol/options.h"

namespace farframe {

// What may pass between a signed stream's worker and its client, who could be anyone.
class StreamGuard {
 public:
  // Takes the options that were signed.
  explicit StreamGuard(const OptionValues& options);

  // Throws `forbidden` unless it is `camera` or `resize`. Rewrites the text of one whose size is past the cap.
  void admit(const Json& message, std::string& text) const;
  // A worker's reply without its warnings, which can name the uploader's files.
  static std::string censor(const std::string& reply);

 private:
  double longest_side_ = 1920;
};

}  // namespace farframe
