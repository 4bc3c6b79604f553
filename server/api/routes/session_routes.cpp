#include "server/api/access/sessions.h"
#include "server/api/replies.h"
#include "server/api/routes/routes.h"

namespace farframe {

routes::Exchange routes::sign_in(const Call& call) {
  const std::string& token = call.service.access.token;
  if (token.empty()) return answer_now(json_reply(Json::Object{{"session", Json()}}));
  const Session session = begin_session(call.request, token);
  net::Response response = json_reply(Json::Object{{"session", session.id}});
  response.headers.emplace_back("Set-Cookie", session.set_cookie);
  return answer_now(std::move(response));
}

routes::Exchange routes::sign_out(const Call& call) {
  return answer_now({204, {{"Set-Cookie", end_session(call.request)}}});
}

}  // namespace farframe
