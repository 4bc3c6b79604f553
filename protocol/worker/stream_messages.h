#pragma once

#include <tuple>

#include "protocol/options.h"

// What a worker and its parent say to each other for live streams. The parent asks for one thing at a time, and any
// answer may be Failed instead.
namespace farframe::message {

// A client's message: `text`, or else the first `size` bytes of the file that comes with it. Answered by StreamTaken.
struct StreamInput {
  uint64_t stream = 0;
  OptionValues options;
  double last_seq = -1;
  bool is_replay = false;  // Another worker has accepted and answered it before.
  std::string text;
  size_t size = 0;
  size_t ready_budget = 0;
  bool is_pick = false;
  bool more_follow = false;  // So the scene need not be read yet.

  auto fields() {
    return std::tie(stream, options, last_seq, is_replay, text, size, ready_budget, is_pick, more_follow);
  }
};

struct StreamTaken {
  enum class Effect { refused, none, scene, camera, resize, patch, options };

  Effect effect = Effect::refused;
  double seq = 0;
  OptionValues options;  // As the message left them.
  std::string reply;     // For the client, unless it is empty.
  std::string pinned;    // A `camera` message, if this one has pinned the camera as that would.

  auto fields() { return std::tie(effect, seq, options, reply, pinned); }
};

// Answered by StreamFrame.
struct StreamDraw {
  uint64_t stream = 0;
  bool is_final = false;
  // These are for a draft.
  size_t most_pixels = SIZE_MAX;
  int quality = 80;
  float most_error = 0.5f;  // Of simplified geometry, in the frame's pixels.
  bool may_trace = true;
  // For a draft that is a frame of the stream's video, which is a key frame if the worker has no frame before it.
  bool is_video = false, needs_key = false;

  auto fields() { return std::tie(stream, is_final, most_pixels, quality, most_error, may_trace, is_video, needs_key); }
};

// Asks for the request under way to be answered soon, by StreamUnfinished if need be. It has no answer of its own.
struct StreamInterrupt {
  auto fields() { return std::tie(); }
};

// The same request must be sent again. Others may come first.
struct StreamUnfinished {
  enum class State {
    loading,    // A model goes on loading meanwhile.
    suspended,  // The picture goes on from where it is, unless its scene changes first.
    abandoned,  // The final picture starts afresh, since a worker holds only one that is suspended.
  };

  State state = State::abandoned;

  auto fields() { return std::tie(state); }
};

// Comes with the image.
struct StreamFrame {
  int width = 0, height = 0;
  double milliseconds = 0;
  bool is_traced = false;
  Warnings warnings;
  bool is_video = false, is_key = false;
  size_t full_pixels = 0;  // Of the picture, before a draft was made smaller.

  auto fields() { return std::tie(width, height, milliseconds, is_traced, warnings, is_video, is_key, full_pixels); }
};

// Answered by Done, with a `scene` message that stands for all the changes so far.
struct StreamSnapshot {
  uint64_t stream = 0;

  auto fields() { return std::tie(stream); }
};

// Answered by Done, or by Failed with `not_found` if the scene names one of these deleted assets.
struct StreamCheck {
  uint64_t stream = 0;
  std::vector<std::string> assets;

  auto fields() { return std::tie(stream, assets); }
};

// Answered by Done.
struct StreamEnd {
  std::vector<uint64_t> streams;

  auto fields() { return std::tie(streams); }
};

}  // namespace farframe::message
