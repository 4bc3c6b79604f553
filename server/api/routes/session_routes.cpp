#include "server/api/access/sessions.h"
#include "server/api/replies.h"
#include "server/api/routes/routes.h"

namespace farframe {

Async<net::Response> routes::sign_in(const Call& call) {
  const std::string& token = call.service.access.token;
  if (token.empty()) co_return json_reply(Json::Object{{"session", Json()}});
  const Session session = begin_session(call.request, token);
  net::Response response = json_reply(Json::Object{{"session", session.id}});
  response.headers.emplace_back("Set-Cookie", session.set_cookie);
  co_return response;
}

Async<net::Response> routes::sign_out(const Call& call) {
  co_return net::Response{204, {{"Set-Cookie", end_session(call.request)}}};
}

}  // namespace farframe
