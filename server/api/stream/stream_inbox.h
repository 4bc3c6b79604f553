#pragma once

#include <deque>

#include "protocol/json/json.h"
#include "server/api/service.h"
#include "server/api/stream/stream_guard.h"

namespace farframe {

// A client's message, which only a worker reads in full.
struct StreamMessage {
  std::string text;
  std::shared_ptr<const Descriptor> file;  // Instead of `text`, if it is long.
  size_t size = 0;
  std::optional<Error> refusal;  // If it is past a limit.

  // Hints, which a long message may lack.
  Json seq;
  bool is_pick = false;
  std::optional<std::string> assets;  // Set for a scene: the ids that it names, in order.
};

// Puts a client's messages together within the limits on size and rate, and holds them until a worker has taken them.
class StreamInbox {
 public:
  struct Listener {
    std::function<void(const Json&)> on_ack;
    std::function<void(const Error&)> on_too_fast;  // Once for each spell.
    std::function<void()> on_room;
  };

  StreamInbox(Service& service, Listener listener);

  // Checks every message from now on.
  void guard_with(StreamGuard guard) { guard_ = guard; }

  bool has_room() const;
  // Returns whether that made another message to take.
  bool add(std::string_view piece, bool is_text, bool is_last);

  size_t size() const { return messages_.size(); }
  const StreamMessage& front() const { return messages_.front(); }
  StreamMessage pop();

  // A client that waits for each frame is no flood, however fast frames come. So each pays for a change and an `ack`.
  void note_frame();

 private:
  void append(std::string_view piece, bool is_text);
  bool finish();
  void count_against_rate();

  Service& service_;
  Listener listener_;
  std::optional<StreamGuard> guard_;
  StreamMessage partial_;
  std::optional<Uploads::Body> long_text_;
  std::deque<StreamMessage> messages_;
  size_t bytes_ = 0;
  std::chrono::steady_clock::time_point paid_until_, last_too_fast_;
  bool is_held_back_ = false;
  Timer rate_timer_;
};

}  // namespace farframe
