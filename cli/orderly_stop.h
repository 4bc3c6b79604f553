#pragma once

#include "server/net/listener.h"
#include "server/pool/pool.h"

namespace farframe {

// Answers SIGTERM and SIGINT by stopping the loop, once the server has finished what it accepted or its time is up.
class OrderlyStop {
 public:
  OrderlyStop(EventLoop& loop, net::Listener& listener, Pool& pool, const net::ListenerConfig& config);

 private:
  void on_signal();
  void drain();
  void give_up();

  EventLoop& loop_;
  net::Listener& listener_;
  Pool& pool_;
  std::chrono::duration<double> delay_, timeout_;
  Timer timer_{loop_};
  bool is_stopping_ = false;
};

}  // namespace farframe
