#include <csignal>

#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include "renderer/scene/text.h"
#include "server/api/router.h"
#include "server/cli/commands.h"

namespace farframe {
namespace {

// Each connection and each upload holds descriptors, and the usual soft limit is only 1024.
void allow_many_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

void keep_tidy(EventLoop& loop, Timer& timer, const DataFolder& folder, PictureCache& pictures) {
  const auto tidy = [&] {
    folder.sweep();
    pictures.trim();
  };
  loop.offload(tidy, [&] { timer.after(std::chrono::minutes(10), [&] { keep_tidy(loop, timer, folder, pictures); }); });
}

}  // namespace

int ServeCommand::run() const {
  if (!net::is_loopback(listener.host)) {
    throw Error(ErrorCode::invalid_option,
                "--host must be a loopback address such as 127.0.0.1, not {}: the server has no access control",
                quote(listener.host));
  }
  allow_many_descriptors();
  // A write past the limit on a file's size then fails as it would on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  // These outlive the loop, whose background threads use them.
  const DataFolder folder(data_dir);
  const AssetStore assets(folder);
  PictureCache pictures(folder, service.cache_size);

  EventLoop loop;
  Timer tidying(loop);
  keep_tidy(loop, tidying, folder, pictures);
  std::optional<Error> failure;
  // Someone is watching a stream, so its worker goes before these.
  PoolConfig patient = pool;
  patient.flags.niceness = 10;
  Pool workers(loop, patient, [&](std::optional<Error> error) {
    failure = std::move(error);
    loop.stop();
  });
  Service shared{service, loop, workers, assets, pictures};
  Router router(shared);
  net::Listener server(loop.context(), listener, router);
  loop.run();
  if (failure) throw Error(*failure);

  spdlog::info("{} workers draw with {} on {}", pool.workers, workers.device().backend, workers.device().device);
  bool is_stopping = false;
  loop.on_stop_signal([&] {
    if (std::exchange(is_stopping, true)) return loop.stop();
    spdlog::info("finishing the requests under way");
    server.drain([&] { loop.stop(); });
  });
  fmt::print("listening on {}\n", server.url());
  std::fflush(stdout);
  loop.run();
  return exit_done;
}

}  // namespace farframe
