#include "server/api/stream/stream_guard.h"

#include <algorithm>
#include <cmath>

#include "protocol/json/patch.h"
#include "protocol/stream/client_messages.h"

namespace farframe {

StreamGuard::StreamGuard(const OptionValues& options) {
  if (!options.contains("size") && !options.contains("width") && !options.contains("height")) return;
  const auto output = with_options({}, options).output;
  longest_side_ = std::max(output.width, output.height);
}

void StreamGuard::admit(const Json& message, std::string& text) const {
  const std::string_view type = stream::type_of(message);
  if (type == "camera") return;
  if (type != "resize") throw Error(ErrorCode::forbidden, "a signed stream takes only camera, resize and ack");
  const auto [width, height] = std::get<stream::Resize>(stream::read_command(message, -1));
  const double scale = longest_side_ / std::max(width, height);
  if (scale >= 1) return;
  const auto scaled = [&](uint32_t side) { return std::max(1.0, std::round(side * scale)); };
  text = with_member(with_member(message, "width", scaled(width)), "height", scaled(height)).dump();
}

std::string StreamGuard::censor(const std::string& reply) {
  const Json message = Json::parse(reply);
  return message.find("warnings") ? with_member(message, "warnings", Json::Array()).dump() : reply;
}

}  // namespace farframe
