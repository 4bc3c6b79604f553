#include "server/api/asset_tasks.h"
#include "server/api/render_reply.h"
#include "server/api/replies.h"
#include "server/api/routes/routes.h"

namespace farframe {

Async<net::Response> routes::render(const Call& call) {
  Service& service = call.service;
  // Both are checked now, to refuse before the body is sent.
  const OptionValues options = query_options(call.request);
  check_options(options, Use::upload);
  service.pool.check_room();

  const Uploads::Body body = co_await service.uploads.read(call.body);
  if (body.size() == 0) throw empty_body_error();
  Task task{{options, body.size()}, body.file(), asset_opener(service.store)};
  task.assets = assets_named_in(options, body.view());
  co_return render_reply(co_await run_render(service.pool, std::move(task)));
}

}  // namespace farframe
