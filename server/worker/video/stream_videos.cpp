#include "server/worker/video/stream_videos.h"

#include <algorithm>

#include "base/parallel.h"

namespace farframe {

StreamVideos::Video::Video(uint64_t id, const Image& image)
    : stream(id), encoder(image.width, image.height, std::min(core_count(), 4)) {}

std::string StreamVideos::encode(const message::StreamDraw& request, const Image& image, message::StreamFrame& frame) {
  constexpr size_t most_at_rest = 2;
  constexpr std::chrono::seconds rest(2);
  const auto own = std::ranges::find(videos_, request.stream, &Video::stream);
  const bool goes_on = own != videos_.end() && own->encoder.has_size_of(image);
  if (goes_on) {
    videos_.splice(videos_.begin(), videos_, own);
  } else {
    end(request.stream);
    while (videos_.size() > most_at_rest && Clock::now() - videos_.back().used > rest) videos_.pop_back();
    videos_.emplace_front(request.stream, image);
  }
  videos_.front().used = Clock::now();
  frame.is_video = true;
  frame.is_key = !goes_on || request.needs_key;
  return videos_.front().encoder.encode(image, request.quality, frame.is_key);
}

void StreamVideos::end(uint64_t stream) {
  videos_.remove_if([&](const Video& video) { return video.stream == stream; });
}

}  // namespace farframe
