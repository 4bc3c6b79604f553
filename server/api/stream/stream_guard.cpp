#include "server/api/stream/stream_guard.h"

#include <algorithm>

#include "base/text.h"
#include "protocol/json/patch.h"
#include "protocol/stream/client_messages.h"

namespace farframe {

// None of these names another asset, or makes a picture cost more than a look does.
StreamGuard::StreamGuard(const Grant& grant, const OptionValues& options)
    : grant_(grant), open_options_{"time", "animation", "background"} {
  if (grant.may_review) {
    open_options_.insert(open_options_.end(), {"hide", "only", "highlight", "explode", "section", "variant", "plate",
                                               "layer", "unit", "color", "finish", "edges", "look", "shadows"});
  } else {
    std::erase_if(open_options_, [&](std::string_view name) { return options.contains(std::string(name)); });
  }
}

std::optional<std::string> StreamGuard::admit(const Json& message) const {
  const std::string_view type = stream::type_of(message);
  if (type == "resize") {
    const stream::Command command = stream::read_command(message, -1);
    const auto& asked = std::get<stream::Resize>(command);
    const auto [width, height] = grant_.size_for(asked.width, asked.height);
    return with_member(with_member(message, "width", width), "height", height).dump();
  }
  if (type == "options") {
    const stream::Command command = stream::read_command(message, -1);
    for (const auto& [name, value] : std::get<stream::NewOptions>(command).changes) {
      if (std::ranges::count(open_options_, name) == 0)
        throw Error(ErrorCode::forbidden, "this link does not let its visitors set {}", quote(name));
    }
  } else if (type != "camera" && !(grant_.may_review && (type == "pick" || type == "fit"))) {
    throw Error(ErrorCode::forbidden, "a signed stream takes only camera, resize, some options and ack, {}",
                grant_.may_review ? "and this one pick and fit" : "unless it has allow=review");
  }
  return std::nullopt;
}

std::string StreamGuard::censor(const std::string& reply) {
  const Json message = Json::parse(reply);
  return message.find("warnings") ? with_member(message, "warnings", Json::Array()).dump() : reply;
}

}  // namespace farframe
