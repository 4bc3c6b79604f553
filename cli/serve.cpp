#include <csignal>

#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/orderly_stop.h"
#include "server/api/monitoring/log_writer.h"
#include "server/api/router.h"
#include "server/api/routes/routes.h"
#include "server/store/folder/folder_store.h"

namespace farframe {
namespace {

// Each connection and each upload holds descriptors, and the usual soft limit is only 1024.
void allow_many_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

void keep_tidy(EventLoop& loop, Timer& timer, const DataFolder& folder, PictureCache& pictures, std::stop_token stop) {
  const auto tidy = [&, stop] {
    folder.sweep();
    folder.stored().recount(stop);
    pictures.trim();
  };
  loop.offload(tidy, [&, stop] {
    timer.after(std::chrono::minutes(10), [&, stop] { keep_tidy(loop, timer, folder, pictures, stop); });
  });
}

}  // namespace

int ServeCommand::run() const {
  const ServerLog log(log_level);
  // Before a library that only some servers load can change it.
  spdlog::debug("build {}", build_hash());
  allow_many_descriptors();
  // A write past the limit on a file's size then fails as it would on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  // These outlive the loop, whose background threads use them.
  const DataFolder folder(data_dir, service.most_stored);
  Access gate = open_access(access, listener, folder);
  gate.is_viewer_file = routes::is_viewer_file;
  const AssetStore assets(folder);
  PictureCache pictures(folder, service.cache_size);

  EventLoop loop;
  const std::unique_ptr<Store> store = make_folder_store(loop, folder, pictures);
  Timer tidying(loop);
  std::stop_source end_of_tidying;
  keep_tidy(loop, tidying, folder, pictures, end_of_tidying.get_token());
  std::optional<Error> failure;
  // Someone is watching a stream, so its worker goes before these.
  PoolConfig patient = pool;
  patient.flags.niceness = 10;
  patient.flags.data_folder = data_dir;
  Pool workers(loop, patient, [&](std::optional<Error> error) {
    failure = std::move(error);
    loop.stop();
  });
  Service shared{service, loop, workers, *store, assets, listener, gate};
  Router router(shared);
  net::Listener server(loop.context(), listener, router);
  loop.run();
  if (failure) throw Error(*failure);

  spdlog::info("{} workers draw with {} on {}", pool.workers, workers.device().backend, workers.device().device);
  log_access(access, gate, folder, server.url());
  OrderlyStop stop(loop, server, workers, listener);
  fmt::print("listening on {}\n", server.url());
  std::fflush(stdout);
  loop.run();
  end_of_tidying.request_stop();
  return exit_done;
}

}  // namespace farframe
