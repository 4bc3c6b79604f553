#include <algorithm>

#include "base/data_uri.h"
#include "base/error.h"
#include "base/text.h"
#include "server/api/access/access.h"

namespace farframe {
namespace {

constexpr std::string_view own_name = "farframe", token_prefix = "bearer.";

std::vector<std::string> offered_in(const net::Request& request) {
  std::vector<std::string> offered;
  for (const auto& [name, value] : request.headers) {
    for (size_t start = 0; name == "sec-websocket-protocol" && start < value.size();) {
      const size_t end = std::min(value.find(',', start), value.size());
      offered.emplace_back(trim(std::string_view(value).substr(start, end - start)));
      start = end + 1;
    }
  }
  return offered;
}

}  // namespace

void read_token_in_subprotocols(net::Request& request) {
  if (!request.path.ends_with("/stream")) return;
  for (const std::string& offer : offered_in(request)) {
    if (!offer.starts_with(token_prefix)) continue;
    const std::optional<Bytes> token = decode_base64(std::string_view(offer).substr(token_prefix.size()));
    if (!token) throw Error(ErrorCode::unauthorized, "the token after \"{}\" must be in base64url", token_prefix);
    // It goes first, since a browser may add a proxy's own Authorization.
    request.headers.emplace(request.headers.begin(), "authorization", fmt::format("Bearer {}", token->view()));
    return;
  }
}

net::Pairs agree_on_subprotocol(const net::Request& request) {
  if (std::ranges::count(offered_in(request), own_name) == 0) return {};
  return {{"Sec-WebSocket-Protocol", std::string(own_name)}};
}

}  // namespace farframe
