#include "renderer/scene/limits.h"
#include "server/api/replies.h"
#include "server/api/routes.h"

namespace farframe::routes {

Exchange health(const Call& /*call*/) {
  return answer_now(json_reply(Json::Object{{"status", "ok"}}));
}

Exchange readiness(const Call& call) {
  if (call.service.pool.ready_workers() == 0) throw Error(ErrorCode::unavailable, "no worker is ready");
  return health(call);
}

Exchange info(const Call& call) {
  const Pool& pool = call.service.pool;
  const Json::Object limits{{"body_bytes", call.service.config.largest_body},
                            {"timeout_seconds", pool.config().timeout},
                            {"waiting_requests", pool.config().most_waiting},
                            {"memory_bytes", pool.config().memory_limit},
                            {"ready_memory_bytes", pool.config().ready_budget},
                            {"cache_bytes", call.service.config.cache_size},
                            {"streams", call.service.config.most_streams},
                            {"message_bytes", call.service.config.largest_message},
                            {"messages_per_second", call.service.config.message_rate},
                            {"picture_side", limits::picture_side},
                            {"texture_side", limits::texture_side},
                            {"texture_pixels", limits::texture_pixels},
                            {"primitives", limits::primitives},
                            {"nodes", limits::nodes},
                            {"node_depth", limits::node_depth},
                            {"json_bytes", limits::json_bytes},
                            {"unpacked_bytes", limits::unpacked_bytes},
                            {"lights", limits::lights}};
  return answer_now(json_reply(Json::Object{{"version", FARFRAME_VERSION},
                                            {"backend", pool.device().backend},
                                            {"device", pool.device().device},
                                            {"opengl", pool.device().version},
                                            {"workers", pool.config().workers},
                                            {"limits", limits}}));
}

}  // namespace farframe::routes
