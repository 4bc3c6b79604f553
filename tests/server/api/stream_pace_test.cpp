#include "server/api/stream/stream_pace.h"

#include <cmath>

#include <gtest/gtest.h>

namespace farframe {
namespace {

// A view that never stops moving, at 1280 by 720, over a link whose queue has no bound. It steps by milliseconds.
class Drag {
 public:
  struct Seen {
    int frames = 0, videos = 0, keys = 0;
    double longest_delay = 0, fewest_pixels = INFINITY;
  };

  Drag(double round_trip, int window, bool decodes_vp9)
      : round_trip_(round_trip), pace_(options(window, decodes_vp9)) {}

  Seen run(double megabits, int milliseconds) {
    Seen seen;
    for (const double end = now_ + milliseconds; now_ < end; ++now_) {
      for (; !acks_.empty() && acks_.front().second <= now_; acks_.pop_front())
        pace_.note_ack(acks_.front().first, now_, round_trip_);
      if (drawing_ && now_ >= begun_ + frame_.milliseconds) send(megabits, seen);
      if (!drawing_ && pace_.wait(now_) == 0) draw();
    }
    return seen;
  }

 private:
  static Options options(int window, bool decodes_vp9) {
    Options options(Settings{.output = {.quality = 80}});
    options.window = window;
    options.decodes_vp9 = decodes_vp9;
    return options;
  }

  // The sizes are about those of a plain model.
  void draw() {
    const message::StreamDraw plan = pace_.plan_draft();
    const double scale = std::sqrt(std::min(1.0, static_cast<double>(plan.most_pixels) / (1280 * 720)));
    const int width = static_cast<int>(1280 * scale), height = static_cast<int>(720 * scale);
    frame_ = {.width = width,
              .height = height,
              .milliseconds = (plan.is_video ? 18 : 10) * scale * scale,
              .is_video = plan.is_video,
              .is_key = plan.is_video && std::exchange(video_width_, width) != width,
              .full_pixels = size_t{1280} * 720};
    bytes_ = scale * scale *
             (plan.is_video ? (frame_.is_key ? 40e3 : 10e3) * std::exp2((plan.quality - 80) / 16.0)
                            : 44e3 * std::exp2((plan.quality - 80) / 35.0));
    drawing_ = true;
    begun_ = now_;
  }

  void send(double megabits, Seen& seen) {
    drawing_ = false;
    free_ = std::max(free_, now_) + bytes_ / (125 * megabits);
    acks_.emplace_back(pace_.note_sent(frame_, static_cast<size_t>(bytes_), false, now_), free_ + round_trip_);
    ++seen.frames;
    seen.videos += frame_.is_video ? 1 : 0;
    seen.keys += frame_.is_key ? 1 : 0;
    seen.longest_delay = std::max(seen.longest_delay, free_ + round_trip_ - begun_);
    seen.fewest_pixels = std::min<double>(seen.fewest_pixels, frame_.width * frame_.height);
  }

  double round_trip_, now_ = 0, begun_ = 0, free_ = 0, bytes_ = 0;
  StreamPace pace_;
  message::StreamFrame frame_;
  bool drawing_ = false;
  int video_width_ = 0;
  std::deque<std::pair<uint32_t, double>> acks_;
};

TEST(StreamPace, VideoFillsALongSlowLinkWithoutAQueue) {
  for (const int window : {8, 16, 32}) {
    Drag drag(100, window, true);
    drag.run(2, 1500);
    const Drag::Seen seen = drag.run(2, 10'000);
    EXPECT_GE(seen.frames, 300);
    EXPECT_EQ(seen.videos, seen.frames);
    EXPECT_EQ(seen.keys, 0);
    EXPECT_EQ(seen.fewest_pixels, 1280 * 720);
    EXPECT_LT(seen.longest_delay, 170);
  }
}

TEST(StreamPace, AFastLinkKeepsJpeg) {
  const Drag::Seen seen = Drag(100, 16, true).run(50, 5000);
  EXPECT_EQ(seen.videos, 0);
  EXPECT_GE(seen.frames, 150);
}

TEST(StreamPace, AWideWindowMakesNoQueueOfJpeg) {
  Drag drag(100, 32, false);
  drag.run(2, 2000);
  const Drag::Seen seen = drag.run(2, 5000);
  EXPECT_EQ(seen.videos, 0);
  EXPECT_GE(seen.frames, 145);
  EXPECT_LT(seen.longest_delay, 180);
}

TEST(StreamPace, ItFollowsALinkThatSlowsAndRecovers) {
  Drag drag(100, 32, true);
  drag.run(2, 3000);
  EXPECT_LT(drag.run(0.2, 6000).longest_delay, 2000);
  const Drag::Seen slow = drag.run(0.2, 5000);
  EXPECT_GE(slow.frames, 145);
  EXPECT_LT(slow.longest_delay, 250);
  drag.run(2, 6000);
  EXPECT_EQ(drag.run(2, 1000).fewest_pixels, 1280 * 720);
  drag.run(100, 2000);
  EXPECT_EQ(drag.run(100, 1000).videos, 0);
}

}  // namespace
}  // namespace farframe
