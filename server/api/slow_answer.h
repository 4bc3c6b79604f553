#pragma once

#include "server/api/replies.h"
#include "server/loop/background.h"

namespace farframe {

// An answer that has to wait for the disk.
class SlowAnswer : public net::Exchange {
 public:
  SlowAnswer(EventLoop& loop, std::function<net::Response()> make) : background_(loop), make_(std::move(make)) {}

  void respond(Reply reply) override {
    background_.check_room();
    const auto response = std::make_shared<net::Response>();
    background_.run([response, make = make_] { *response = make(); },
                    [response, reply](const std::optional<Error>& failure) {
                      reply(failure ? error_reply(*failure) : std::move(*response));
                    });
  }

 private:
  Background background_;
  std::function<net::Response()> make_;
};

}  // namespace farframe
