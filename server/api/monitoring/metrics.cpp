#include "server/api/monitoring/metrics.h"

namespace farframe {
namespace {

template <class Builder>
auto& add(Builder builder, prometheus::Registry& registry, const std::string& name, const std::string& help) {
  return builder.Name("farframe_" + name).Help(help).Register(registry);
}

Metrics::Timings& add_timings(prometheus::Registry& registry, const std::string& name, const std::string& help) {
  return add(prometheus::BuildHistogram(), registry, name, help);
}

}  // namespace

Metrics::Counters& add_counters(prometheus::Registry& registry, const std::string& name, const std::string& help) {
  return add(prometheus::BuildCounter(), registry, name, help);
}

prometheus::Family<prometheus::Gauge>& add_gauges(prometheus::Registry& registry, const std::string& name,
                                                  const std::string& help) {
  return add(prometheus::BuildGauge(), registry, name, help);
}

Metrics::Metrics()
    : requests(add_counters(registry_, "requests_total", "Requests that have ended.")),
      errors(add_counters(registry_, "request_errors_total", "Requests that ended in an error.")),
      cache(add_counters(registry_, "picture_cache_total", "Pictures of stored assets, by where they came from.")),
      received_bytes(add_counters(registry_, "received_bytes_total", "Bytes of requests' bodies and of messages.")),
      sent_bytes(add_counters(registry_, "sent_bytes_total", "Bytes of answers and of messages.")),
      streams(add_counters(registry_, "streams_closed_total", "Streams that have closed.")),
      frames(add_counters(registry_, "frames_total", "Frames sent on streams.")),
      stream_errors(add_counters(registry_, "stream_errors_total", "Error messages sent on streams.")),
      request_times(add_timings(registry_, "request_duration_seconds", "From a request's header to its last byte.")),
      stage_times(add_timings(registry_, "stage_duration_seconds", "Each stage of a request for a picture.")),
      frame_times(add_timings(registry_, "frame_duration_seconds", "Drawing and encoding a frame.")),
      requests_in_flight(add_gauges(registry_, "requests_in_flight", "Requests under way.").Add({})),
      upload_bytes(add_gauges(registry_, "upload_bytes", "Bytes received of requests not yet answered.").Add({})),
      open_streams(add_gauges(registry_, "streams_open", "Streams that are open.").Add({})) {
  // A series that starts at zero has a rate from its first event on.
  for (const char* result : {"hit", "miss", "not_modified"}) cache.Add({{"result", result}});
  for (const char* kind : {"draft", "final"}) frames.Add({{"kind", kind}});
}

Metrics& Metrics::instance() {
  static Metrics metrics;
  return metrics;
}

void Metrics::observe(Timings& timings, const prometheus::Labels& labels, double milliseconds) {
  static const prometheus::Histogram::BucketBoundaries seconds{0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25,
                                                               0.5,   1,      2.5,   5,    10,    30,   120};
  timings.Add(labels, seconds).Observe(milliseconds / 1000);
}

}  // namespace farframe
