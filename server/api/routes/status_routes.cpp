#include "base/limits.h"
#include "server/api/replies.h"
#include "server/api/routes/routes.h"
#include "server/pool/machine.h"

namespace farframe::routes {
namespace {

Error stopping_error() {
  return {ErrorCode::unavailable, "the server is stopping"};
}

Json describe(const Confinement& confinement) {
  Json::Object found;
  for (const auto& [name, meaning, holds] : confinement.protections()) found.emplace_back(name, holds);
  found.insert(found.end(), {{"seccomp", confinement.has_seccomp},
                             {"allow_list", confinement.has_allow_list},
                             {"landlock", confinement.landlock_version}});
  return found;
}

}  // namespace

void check_admission(const net::Request& request) {
  const bool is_draining = request.admission == net::Admission::draining;
  if (!is_draining && !request.is_crowded) return;
  if (request.path.ends_with("/healthz") || request.path.ends_with("/readyz")) return;
  if (is_draining) throw stopping_error();
  throw Error(ErrorCode::busy, "the server has as many connections as its --max-connections allows; try again soon");
}

Async<net::Response> health(const Call& /*call*/) {
  co_return json_reply(Json::Object{{"status", "ok"}});
}

Async<net::Response> readiness(const Call& call) {
  if (call.request.admission != net::Admission::open) throw stopping_error();
  if (call.service.pool.ready_workers() == 0) throw Error(ErrorCode::unavailable, "no worker is ready");
  co_await call.service.store.check_writable();
  co_return co_await health(call);
}

Async<net::Response> info(const Call& call) {
  const Pool& pool = call.service.pool;
  const Store::Space stored = co_await call.service.store.space();
  const net::ListenerConfig& network = call.service.network;
  const Json::Object limits{{"body_bytes", call.service.config.largest_body},
                            {"timeout_seconds", pool.config().timeout},
                            {"waiting_requests", pool.config().most_waiting},
                            {"memory_bytes", pool.config().memory_limit},
                            {"ready_memory_bytes", pool.config().ready_budget},
                            {"uploading_bytes", call.service.config.upload_budget},
                            {"unsent_bytes", pool.config().unsent_budget},
                            {"stored_bytes", stored.limit},
                            {"connections", network.most_connections},
                            {"idle_seconds", network.idle_timeout},
                            {"stop_delay_seconds", network.stop_delay},
                            {"stop_seconds", network.stop_timeout},
                            {"stream_workers", call.service.config.stream_workers},
                            {"cache_bytes", call.service.config.cache_size},
                            {"streams", call.service.config.most_streams},
                            {"message_bytes", call.service.config.largest_message},
                            {"messages_per_second", call.service.config.message_rate},
                            {"picture_side", limits::picture_side},
                            {"texture_side", limits::texture_side},
                            {"texture_pixels", limits::texture_pixels},
                            {"decoded_texture_pixels", limits::decoded_texture_pixels},
                            {"primitives", limits::primitives},
                            {"nodes", limits::nodes},
                            {"node_depth", limits::node_depth},
                            {"json_bytes", limits::json_bytes},
                            {"unpacked_bytes", limits::unpacked_bytes},
                            {"lights", limits::lights}};
  co_return json_reply(Json::Object{{"version", FARFRAME_VERSION},
                                    {"build", build_hash()},
                                    {"backend", pool.device().backend},
                                    {"device", pool.device().device},
                                    {"opengl", pool.device().version},
                                    {"workers", pool.config().workers},
                                    {"threads", usable_cores()},
                                    {"stored_bytes", stored.used},
                                    {"sandbox", describe(pool.device().confinement)},
                                    {"limits", limits}});
}

}  // namespace farframe::routes
