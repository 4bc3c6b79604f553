#include <algorithm>

#include "cli/commands.h"
#include "server/pool/machine.h"

namespace farframe {

void set_default_capacity(ServeCommand& serve) {
  // The last two sixteenths are for connections, the server itself and the drivers' code.
  const size_t sixteenth = usable_memory() / 16;
  serve.pool.memory_limit = 10 * sixteenth;
  serve.service.upload_budget = 3 * sixteenth;
  serve.pool.unsent_budget = sixteenth;
  serve.listener.most_connections = std::clamp<size_t>(usable_memory() / (2 << 20), 256, 4096);
  fit_default_capacity(serve, [](const char* /*flag*/) { return false; });
}

void fit_default_capacity(ServeCommand& serve, const std::function<bool(const char* flag)>& was_given) {
  const ServiceConfig usual;
  ServiceConfig& service = serve.service;
  const size_t cores = usable_cores(), memory = serve.pool.memory_limit;
  if (!was_given("--workers")) serve.pool.workers = workers_that_fit(cores, memory);
  if (!was_given("--stream-workers"))
    service.stream_workers = workers_that_fit(std::max(cores, usual.stream_workers), memory);
  if (!was_given("--ready-memory")) serve.pool.ready_budget = std::min(memory / 4, cores << 30);
  if (!was_given("--max-body")) service.largest_body = std::min(usual.largest_body, service.upload_budget);
  service.upload_budget = std::max(service.upload_budget, service.largest_body);
}

}  // namespace farframe
