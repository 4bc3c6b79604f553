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

}  // namespace

int ServeCommand::run() const {
  const ServerLog log(log_level);
  // Before a library that only some servers load can change it.
  spdlog::debug("build {}", build_hash());
  allow_many_descriptors();
  // A write past the limit on a file's size then fails as it would on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  // It outlives the loop, whose background threads use it.
  const DataFolder folder(data_dir, service.most_stored);
  Access gate = open_access(access, listener, folder);
  gate.is_viewer_file = routes::is_viewer_file;

  EventLoop loop;
  const std::unique_ptr<Store> store = make_folder_store(loop, folder, service.cache_size);
  std::optional<Error> failure;
  // Someone is watching a stream, so its worker goes before these.
  PoolConfig patient = pool;
  patient.flags.niceness = 10;
  patient.flags.data_folder = data_dir;
  Pool workers(loop, patient, [&](std::optional<Error> error) {
    failure = std::move(error);
    loop.stop();
  });
  Service shared{service, loop, workers, *store, listener, gate};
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
  return exit_done;
}

}  // namespace farframe
