#include "base/text.h"
#include "cli/local_task.h"
#include "protocol/problem.h"

namespace farframe {
namespace {

Async<Result> see_through(EventLoop& loop, Pool::Ticket ticket, std::string input, TakeFile take_file) {
  try {
    std::optional<NamedFile> file;
    if (take_file) file = co_await ticket.next_file();
    while (file) {
      // The worker draws the next while this one is written.
      auto next = ticket.next_file();
      take_file(*file);
      file = co_await next;
    }
    const Result result = co_await ticket.result();
    loop.stop();
    co_return result;
  } catch (const std::exception&) {
    loop.stop();
    throw Error(current_error().code(), "{}: {}", input, to_line(current_error()));
  }
}

}  // namespace

Result run_task(const PoolConfig& config, Task task, const std::string& input, const TakeFile& take_file) {
  EventLoop loop;
  Pool pool(loop, config);
  Async<Result> work = see_through(loop, pool.submit(std::move(task)), input, take_file);
  loop.run();
  Result result = work.await_resume();
  const Warnings& warnings = result.about.warnings;
  for (const Warning& warning : warnings.list())
    fmt::print(stderr, "farframe: warning: {}\n", printable(warning.detail));
  if (warnings.omitted() > 0) fmt::print(stderr, "farframe: warning: and {} more\n", warnings.omitted());
  return result;
}

}  // namespace farframe
