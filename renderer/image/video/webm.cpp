// WebM is a tree of EBML elements, each an id, a length and its content. Every length and number here takes eight
// bytes, so the cues, which say where the clusters start, have a known size and can come before them.
//
//     Segment
//       Info  Tracks  Cues  Cluster  Cluster ...        A cluster starts with a key frame.
//                            Timestamp  BlockGroup ...  A group is a frame: a Block, and its alpha as an addition.

#include <bit>
#include <cmath>
#include <optional>

#include "base/parallel.h"
#include "renderer/image/video/video.h"
#include "renderer/image/video/vp9.h"

namespace farframe {
namespace {

enum class Id : uint32_t {
  ebml = 0x1A45DFA3,
  doc_type = 0x4282,
  doc_type_version = 0x4287,
  doc_type_read_version = 0x4285,
  segment = 0x18538067,
  info = 0x1549A966,
  timestamp_scale = 0x2AD7B1,
  duration = 0x4489,
  muxing_app = 0x4D80,
  writing_app = 0x5741,
  tracks = 0x1654AE6B,
  track_entry = 0xAE,
  track_number = 0xD7,
  track_uid = 0x73C5,
  track_type = 0x83,
  codec_id = 0x86,
  default_duration = 0x23E383,
  max_block_addition_id = 0x55EE,
  video = 0xE0,
  pixel_width = 0xB0,
  pixel_height = 0xBA,
  alpha_mode = 0x53C0,
  colour = 0x55B0,
  matrix_coefficients = 0x55B1,
  range = 0x55B9,
  transfer_characteristics = 0x55BA,
  primaries = 0x55BB,
  cues = 0x1C53BB6B,
  cue_point = 0xBB,
  cue_time = 0xB3,
  cue_track_positions = 0xB7,
  cue_track = 0xF7,
  cue_cluster_position = 0xF1,
  cluster = 0x1F43B675,
  timestamp = 0xE7,
  block_group = 0xA0,
  block = 0xA1,
  reference_block = 0xFB,
  block_additions = 0x75A1,
  block_more = 0xA6,
  block_add_id = 0xEE,
  block_additional = 0xA5,
};

std::string big_endian(uint64_t value, int bytes) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(value >> 8 * bytes);
  return text;
}

std::string element(Id id, const std::string& content) {
  const auto code = static_cast<uint32_t>(id);
  return big_endian(code, static_cast<int>(divide_up(std::bit_width(code), 8))) + '\1' + big_endian(content.size(), 7) +
         content;
}

std::string number(Id id, uint64_t value) {
  return element(id, big_endian(value, 8));
}

class WebmWriter : public VideoWriter {
 public:
  WebmWriter(double seconds_a_frame, int quality, bool with_alpha)
      : seconds_a_frame_(seconds_a_frame), quality_(quality), with_alpha_(with_alpha) {}

  void add(Image frame) override {
    constexpr int64_t milliseconds_between_keys = 4000;
    const int64_t time = time_of(frames_);
    const bool is_key = clusters_.empty() || time - clusters_.back().time >= milliseconds_between_keys;
    if (is_key) clusters_.push_back({time, number(Id::timestamp, time)});
    width_ = frame.width;
    height_ = frame.height;
    std::string coded[2];
    parallel_for(with_alpha_ ? 2 : 1, [&](size_t i) {
      if (!encoders_[i]) encoders_[i].emplace(width_, height_, 1, static_cast<Vp9Encoder::Channels>(i));
      coded[i] = encoders_[i]->encode(frame, quality_, is_key);
    });
    // Track 1, the time within the cluster, and no flags.
    std::string group = element(Id::block, '\x81' + big_endian(time - clusters_.back().time, 2) + '\0' + coded[0]);
    if (with_alpha_) {
      group += element(Id::block_additions,
                       element(Id::block_more, number(Id::block_add_id, 1) + element(Id::block_additional, coded[1])));
    }
    if (!is_key) group += number(Id::reference_block, time_of(frames_ - 1) - time);
    clusters_.back().content += element(Id::block_group, group);
    ++frames_;
  }

  std::string finish() override {
    std::string segment = info() + tracks(), body;
    std::vector<size_t> starts;
    for (const Cluster& cluster : clusters_) {
      starts.push_back(body.size());
      body += element(Id::cluster, cluster.content);
    }
    segment += cues(starts, segment.size() + cues(starts, 0).size());
    const std::string header =
        element(Id::doc_type, "webm") + number(Id::doc_type_version, 4) + number(Id::doc_type_read_version, 2);
    return element(Id::ebml, header) + element(Id::segment, segment + body);
  }

 private:
  struct Cluster {
    int64_t time;
    std::string content;
  };

  // In milliseconds.
  int64_t time_of(int frame) const { return std::llround(1000 * seconds_a_frame_ * frame); }

  std::string info() const {
    return element(Id::info, number(Id::timestamp_scale, 1'000'000) +
                                 number(Id::duration, std::bit_cast<uint64_t>(1000 * seconds_a_frame_ * frames_)) +
                                 element(Id::muxing_app, "Farframe") + element(Id::writing_app, "Farframe"));
  }

  std::string tracks() const {
    constexpr int video_type = 1, bt601 = 6, bt709 = 1, limited = 1, srgb = 13;
    const std::string colour = number(Id::matrix_coefficients, bt601) + number(Id::range, limited) +
                               number(Id::transfer_characteristics, srgb) + number(Id::primaries, bt709);
    const std::string video = number(Id::pixel_width, width_) + number(Id::pixel_height, height_) +
                              (with_alpha_ ? number(Id::alpha_mode, 1) : "") + element(Id::colour, colour);
    const std::string entry = number(Id::track_number, 1) + number(Id::track_uid, 1) +
                              number(Id::track_type, video_type) + element(Id::codec_id, "V_VP9") +
                              number(Id::default_duration, std::llround(1e9 * seconds_a_frame_)) +
                              (with_alpha_ ? number(Id::max_block_addition_id, 1) : "") + element(Id::video, video);
    return element(Id::tracks, element(Id::track_entry, entry));
  }

  std::string cues(const std::vector<size_t>& starts, size_t first_start) const {
    std::string points;
    for (size_t i = 0; i < starts.size(); ++i) {
      const std::string place = number(Id::cue_track, 1) + number(Id::cue_cluster_position, first_start + starts[i]);
      points +=
          element(Id::cue_point, number(Id::cue_time, clusters_[i].time) + element(Id::cue_track_positions, place));
    }
    return element(Id::cues, points);
  }

  double seconds_a_frame_;
  int quality_;
  bool with_alpha_;
  int width_ = 0, height_ = 0, frames_ = 0;
  std::optional<Vp9Encoder> encoders_[2];
  std::vector<Cluster> clusters_;
};

}  // namespace

std::unique_ptr<VideoWriter> make_webm_writer(double seconds_a_frame, int quality, bool with_alpha) {
  return std::make_unique<WebmWriter>(seconds_a_frame, quality, with_alpha);
}

}  // namespace farframe
