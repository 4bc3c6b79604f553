#include "server/api/render_reply.h"

#include <spdlog/spdlog.h>

#include "base/text.h"
#include "protocol/problem.h"
#include "server/api/replies.h"
#include "server/store/zip_writer.h"

namespace farframe {
namespace {

struct RenderUnderWay {
  Pool::Ticket ticket;
  std::optional<NamedFile> file;  // The next to send.
};

Async<> send_zip(const Pool& pool, RenderUnderWay& render, net::BodyWriter& client) {
  ZipWriter zip;
  while (render.file) {
    // The worker draws on while this file is sent, unless memory for pictures is short.
    const bool draws_ahead = pool.unsent().has_room_to_spare();
    Async<std::optional<NamedFile>> next;
    if (draws_ahead) next = render.ticket.next_file();
    const std::string header = zip.add(render.file->name, render.file->content.view());
    co_await client.write(header, render.file->content.view());
    render.file.reset();
    if (!draws_ahead) next = render.ticket.next_file();
    render.file = co_await next;
  }
  const Outcome outcome = co_await render.ticket.outcome();
  if (const Error* error = std::get_if<Error>(&outcome)) {
    spdlog::warn("breaking off a zip: {}", printable(to_line(*error)));
    throw Error(*error);
  }
  co_await client.write(zip.finish(), "");
}

}  // namespace

Async<Rendered> run_render(Pool& pool, Task task) {
  const auto render = std::make_shared<RenderUnderWay>();
  render->ticket = pool.submit(std::move(task));
  render->file = co_await render->ticket.next_file();
  if (!render->file) co_return co_await render->ticket.result();
  co_return zip_reply("views.zip",
                      [&pool, render](net::BodyWriter& client) { return send_zip(pool, *render, client); });
}

net::Response render_reply(Rendered rendered) {
  const Result* picture = std::get_if<Result>(&rendered);
  return picture ? picture_reply(*picture) : std::get<net::Response>(std::move(rendered));
}

}  // namespace farframe
