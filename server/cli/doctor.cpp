#include "renderer/gl/context.h"
#include "server/cli/commands.h"

namespace farframe {

int run_doctor() {
  std::optional<std::string_view> chosen;
  for (const std::string_view backend : gl::backend_names) {
    // Each is tried in a worker, which draws a test picture, so a driver that crashes is only a finding.
    EventLoop loop;
    std::optional<Error> failure;
    const Pool pool(loop, {.flags = {std::string(backend)}}, [&](std::optional<Error> error) {
      failure = std::move(error);
      loop.stop();
    });
    loop.run();
    if (failure) {
      fmt::print("{:<7} does not work: {}\n", backend, failure->what());
    } else {
      fmt::print("{:<7} works: {}, OpenGL {}\n", backend, pool.device().device, pool.device().version);
      chosen = chosen.value_or(backend);
    }
  }
  fmt::print("\n{}\n", chosen ? fmt::format("--backend auto uses {}.", *chosen)
                              : "Nothing can be drawn until one of these works.");
  return chosen ? exit_done : exit_failed;
}

}  // namespace farframe
