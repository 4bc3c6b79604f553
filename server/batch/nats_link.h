#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "server/batch/nats_address.h"

namespace farframe {

// One connection to a JetStream work queue, which it makes if that is missing. The queue holds one message for each
// subject, and refuses a second. Calls may block and may come from any thread. Once one has thrown, make a new link.
class NatsLink {
 public:
  // Names a message that is held. It means nothing to another link, which ignores it.
  using Receipt = uint64_t;
  struct Message {
    std::string subject, body;
    int deliveries;
    Receipt receipt;
  };

  // A message whose holder says nothing for this long is delivered again.
  static constexpr std::chrono::seconds longest_silence{10};

  // Links with the same `name` share a queue.
  NatsLink(const NatsAddress& address, const std::string& name);
  ~NatsLink();

  // Does not wait to hear whether it was taken.
  void publish(std::string_view subject, const std::string& body = "");
  // Does nothing if any link has done the same in the last few seconds.
  void publish_seldom(std::string_view subject);
  // Waits up to a second. The message is held until it is removed or handed back.
  std::optional<Message> fetch();
  void remove(Receipt receipt);
  // Returns only when its subject is free again.
  void remove_and_wait(Receipt receipt);
  void hand_back(Receipt receipt, std::chrono::seconds pause);
  // Says that all the held messages are still wanted, and throws unless the queue is still there.
  void keep_alive();

  // Tells all the links that are listening now.
  void announce(const std::string& text);
  // The last announcement, if there has been one since the last call.
  std::optional<std::string> announcement();

  // Makes every call throw, even a fetch() that is waiting.
  void close();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace farframe
