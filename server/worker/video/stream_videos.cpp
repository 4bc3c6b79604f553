#include "server/worker/video/stream_videos.h"

#include <algorithm>

#include "base/parallel.h"

namespace farframe {

StreamVideos::Video::Video(uint64_t id, const Image& image)
    : stream(id), pixels(image.pixels.size()), encoder(image.width, image.height, std::min(core_count(), 4)) {}

std::optional<std::string> StreamVideos::encode(const message::StreamDraw& request, const Image& image,
                                                message::StreamFrame& frame) {
  const auto own = std::ranges::find(videos_, request.stream, &Video::stream);
  const bool goes_on = own != videos_.end() && own->encoder.has_size_of(image);
  if (goes_on) {
    videos_.splice(videos_.begin(), videos_, own);
  } else {
    end(request.stream);
    if (!make_room(image.pixels.size())) return std::nullopt;
    videos_.emplace_front(request.stream, image);
  }
  videos_.front().used = Clock::now();
  frame.is_video = true;
  frame.is_key = !goes_on || request.needs_key;
  return videos_.front().encoder.encode(image, request.quality, frame.is_key);
}

bool StreamVideos::make_room(size_t pixels) {
  constexpr size_t most_pixels = size_t{2} * 1920 * 1080;
  constexpr std::chrono::seconds rest(2);
  const auto is_full = [&] {
    size_t total = pixels;
    for (const Video& video : videos_) total += video.pixels;
    return !videos_.empty() && total > most_pixels;
  };
  while ((videos_.size() > 1 || is_full()) && Clock::now() - videos_.back().used > rest) videos_.pop_back();
  return !is_full();
}

void StreamVideos::end(uint64_t stream) {
  videos_.remove_if([&](const Video& video) { return video.stream == stream; });
}

}  // namespace farframe
