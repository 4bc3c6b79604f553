#pragma once

#include "base/descriptor.h"
#include "protocol/worker/messages.h"

namespace farframe {

// One end of a socket pair that carries whole messages, each with at most one file.
class Channel {
 public:
  // Where a worker finds its end.
  static constexpr int worker_descriptor = 3;

  struct Received {
    message::Any message;
    Descriptor file;
  };

  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}
  static std::pair<Descriptor, Descriptor> make_pair();

  // Returns false if the other end has gone or, on a socket that does not block, has stopped reading.
  bool send(message::Any message, int file = -1);

  // Empty at the end, or if the socket does not block and nothing is waiting. Throws if the message is malformed.
  std::optional<Received> receive();

  bool has_ended() const { return has_ended_; }
  // Whether the other end went with a message of ours unread.
  bool lost_a_message() const { return lost_a_message_; }
  int descriptor() const { return socket_.get(); }

 private:
  Descriptor socket_;
  Buffer<char> packet_;
  bool has_ended_ = false;
  bool lost_a_message_ = false;
};

}  // namespace farframe
