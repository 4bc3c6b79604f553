#include "cli/run_task.h"

#include "base/text.h"
#include "protocol/problem.h"

namespace farframe {

Result run_task(const PoolConfig& config, Task task, const std::string& input) {
  EventLoop loop;
  Outcome outcome;
  Pool pool(loop, config, [&](const std::optional<Error>& failure) {
    if (!failure) return;
    outcome = *failure;
    loop.stop();
  });
  task.finish = [&](Outcome finished) {
    const Error* error = std::get_if<Error>(&finished);
    outcome = error ? Error(error->code(), "{}: {}", input, to_line(*error)) : std::move(finished);
    loop.stop();
  };
  const Pool::Ticket ticket = pool.submit(std::move(task));
  loop.run();
  if (const Error* error = std::get_if<Error>(&outcome)) throw Error(*error);

  const Warnings& warnings = std::get<Result>(outcome).about.warnings;
  for (const Warning& warning : warnings.list())
    fmt::print(stderr, "farframe: warning: {}\n", printable(warning.detail));
  if (warnings.omitted() > 0) fmt::print(stderr, "farframe: warning: and {} more\n", warnings.omitted());
  return std::get<Result>(outcome);
}

}  // namespace farframe
