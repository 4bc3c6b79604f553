#pragma once

#include "server/api/service.h"

namespace farframe {

// Checks each request, hands it to its route, and logs its reply.
class Router : public net::Handler {
 public:
  explicit Router(Service& service) : service_(service) {}

  Async<net::Response> answer(const net::Request& received, net::BodyReader& body) override;
  net::Response explain_exception() override;
  void finish(const net::Request& request, net::Response& response) override;
  std::unique_ptr<net::RequestObserver> observe(const net::Request& request, std::string client) override;

 private:
  Service& service_;
};

}  // namespace farframe
