#pragma once

#include "protocol/json/json.h"
#include "protocol/options.h"
#include "server/api/access/signed_url.h"

namespace farframe {

// What may pass between a signed stream's worker and its client, who could be anyone.
class StreamGuard {
 public:
  // Takes the options that were signed.
  StreamGuard(const Grant& grant, const OptionValues& options);

  // A guest's may list thousands of parts.
  size_t longest_message() const { return grant_.may_review ? 64 << 10 : 16 << 10; }
  // Throws `forbidden` for what the grant does not cover. Returns the text to pass on for a `resize`, within its limit.
  std::optional<std::string> admit(const Json& message) const;
  // A worker's reply without its warnings, which can name the uploader's files.
  static std::string censor(const std::string& reply);

 private:
  Grant grant_;
  std::vector<std::string_view> open_options_;
};

}  // namespace farframe
