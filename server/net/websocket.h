#pragma once

#include "server/net/http.h"

// A WebSocket as plain calls, so that routes need none of Beast's headers. Everything here runs on the network thread,
// and no call on a WebSocket calls its Conversation back before it returns.
namespace farframe::net {

enum class CloseCode { going_away = 1001, internal_error = 1011 };

class WebSocket {
 public:
  virtual ~WebSocket() = default;
  virtual void send_text(std::string text) = 0;
  // One message, of `head` and then `body`.
  virtual void send_binary(std::string head, Chunk body) = 0;
  // Sends what is queued first. Nothing more is received.
  virtual void close(CloseCode code, std::string_view reason) = 0;
  // Reads on, if the conversation has room again.
  virtual void resume() = 0;

  // Whether the peer is taking what is sent to it. While it is not, nothing is read from it.
  virtual bool is_keeping_up() const = 0;
  // The quickest of the latest pings, in milliseconds, or 0 before any is answered.
  virtual double round_trip() const = 0;
};

// What goes on over one WebSocket. It is destroyed when the socket closes, or its peer stops answering pings.
class Conversation {
 public:
  virtual ~Conversation() = default;
  // The socket outlasts this object.
  virtual void begin(WebSocket& socket) = 0;
  // While false, nothing is read.
  virtual bool has_room() const = 0;
  // A message of any length comes piece by piece.
  virtual void receive(std::string_view piece, bool is_text, bool is_last) = 0;
  // The socket is keeping up again.
  virtual void caught_up() = 0;
  // The server is stopping, and waits for the socket to be closed.
  virtual void wind_down() = 0;
};

}  // namespace farframe::net
