#include <filesystem>
#include <fstream>

#include <prometheus/text_serializer.h>
#include <sys/resource.h>
#include <unistd.h>

#include "server/api/monitoring/log_writer.h"
#include "server/api/monitoring/metrics.h"
#include "server/api/replies.h"
#include "server/api/routes/routes.h"

namespace farframe {
namespace {

using prometheus::Registry;

const std::time_t start_time = std::time(nullptr);

template <class Number>
void gauge(Registry& registry, const std::string& name, const std::string& help, Number value,
           const prometheus::Labels& labels = {}) {
  add_gauges(registry, name, help).Add(labels).Set(static_cast<double>(value));
}

template <class Number>
void counter(Registry& registry, const std::string& name, const std::string& help, Number value,
             const prometheus::Labels& labels = {}) {
  add_counters(registry, name, help).Add(labels).Increment(static_cast<double>(value));
}

void describe_workers(Registry& registry, const std::string& pool, const WorkerStats& stats) {
  gauge(registry, "workers_ready", "Workers that are up.", stats.ready, {{"pool", pool}});
  gauge(registry, "workers_busy", "Workers that have a job.", stats.busy, {{"pool", pool}});
  gauge(registry, "worker_memory_bytes", "The workers' own memory, as --max-memory counts it.", stats.memory,
        {{"pool", pool}});
  for (size_t cause = 0; cause < WorkerLosses::names.size(); ++cause) {
    counter(registry, "worker_restarts_total", "Workers that were lost.", stats.losses.count(cause),
            {{"pool", pool}, {"cause", std::string(WorkerLosses::names[cause])}});
  }
}

void describe_tasks(Registry& registry, const std::string& kind, const TaskStats& stats) {
  gauge(registry, "queue_depth", "Jobs that wait for a worker.", stats.waiting, {{"kind", kind}});
  counter(registry, "jobs_started_total", "Jobs handed to a worker.", stats.started, {{"kind", kind}});
}

void describe_process(Registry& registry) {
  size_t mapped = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  gauge(registry, "server_memory_bytes", "The server's resident memory.", resident * sysconf(_SC_PAGESIZE));
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  counter(registry, "server_cpu_seconds_total", "The server's processor time, without its workers'.",
          usage.ru_utime.tv_sec + usage.ru_stime.tv_sec + (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6);
  std::error_code ignored;
  // The listing holds one itself.
  gauge(registry, "server_descriptors", "The server's open file descriptors.",
        std::distance(std::filesystem::directory_iterator("/proc/self/fd", ignored), {}) - 1);
  gauge(registry, "start_time_seconds", "When the server started, in Unix time.", start_time);
  counter(registry, "log_dropped_lines_total", "Lines lost to a slow reader of the log.", ServerLog::dropped_lines());
}

}  // namespace

Async<net::Response> routes::metrics(const Call& call) {
  const Service& service = call.service;
  Registry now;
  gauge(now, "info", "Always 1.", 1, {{"version", FARFRAME_VERSION}, {"backend", service.pool.device().backend}});
  describe_process(now);
  describe_workers(now, "request", service.pool.worker_stats());
  describe_workers(now, "stream", service.stream_workers.worker_stats());
  describe_tasks(now, "request", service.pool.task_stats(false));
  TaskStats items = service.pool.task_stats(true);
  items.waiting += service.batches.queued();
  describe_tasks(now, "batch_item", items);
  const prometheus::TextSerializer serializer;
  std::string text = serializer.Serialize(Metrics::instance().collect()) + serializer.Serialize(now.Collect());
  co_return content_reply("text/plain; version=0.0.4; charset=utf-8", Bytes(std::move(text)));
}

}  // namespace farframe
