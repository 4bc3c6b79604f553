#pragma once

#include "server/api/stream/stream_inbox.h"

namespace farframe {

// The messages that bring another worker to a stream's scene: a `scene`, then the changes since. The options
// and the size come with every request.
class StreamJournal {
 public:
  using Effect = message::StreamTaken::Effect;

  void add(StreamMessage message, Effect effect) {
    if (effect != Effect::scene && effect != Effect::camera && effect != Effect::patch) return;
    if (effect == Effect::scene) {
      messages_.clear();
      bytes_ = 0;
    } else if (effect == Effect::camera && ends_in_camera_) {
      bytes_ -= messages_.back().size;
      messages_.pop_back();
    }
    ends_in_camera_ = effect == Effect::camera;
    bytes_ += message.size;
    messages_.push_back(std::move(message));
  }

  size_t size() const { return messages_.size(); }
  const StreamMessage& operator[](size_t index) const { return messages_[index]; }

  // Whether to swap it for a snapshot. That takes a while for a large scene, so it is best done between movements.
  bool is_too_long(bool is_moving) const {
    constexpr size_t most_messages = 256, free_bytes = 1 << 20;
    if (messages_.size() > most_messages * (is_moving ? 16 : 1)) return true;
    return !messages_.empty() && bytes_ > 2 * messages_[0].size + free_bytes;
  }

 private:
  std::vector<StreamMessage> messages_;
  size_t bytes_ = 0;
  bool ends_in_camera_ = false;
};

}  // namespace farframe
