#include "server/api/stream/open_streams.h"

#include <algorithm>

#include "server/api/stream/stream.h"

namespace farframe {

void OpenStreams::admit(const std::shared_ptr<Stream>& stream, bool is_signed) {
  constexpr std::chrono::seconds least_idle(10);
  const std::vector<std::shared_ptr<Stream>> open = list();
  streams_.assign(open.begin(), open.end());
  // A public page can't lock the token's holders out.
  if (open.size() >= (is_signed ? most_ - most_ / 4 : most_)) {
    const Stream::Clock::time_point now = Stream::Clock::now();
    const auto idle_time = [&](const auto& other) { return now - other->idle_since().value_or(now); };
    const auto idlest = std::ranges::max_element(open, {}, idle_time);
    if (idlest == open.end() || idle_time(*idlest) < least_idle) {
      throw Error(ErrorCode::busy,
                  "{} streams are already open, which is the limit; the server's --max-streams sets it", open.size());
    }
    (*idlest)->make_way();
  }
  streams_.push_back(stream);
}

std::vector<std::shared_ptr<Stream>> OpenStreams::list() const {
  std::vector<std::shared_ptr<Stream>> open;
  for (const auto& weak : streams_) {
    if (auto stream = weak.lock(); stream && !stream->is_closed()) open.push_back(std::move(stream));
  }
  return open;
}

}  // namespace farframe
