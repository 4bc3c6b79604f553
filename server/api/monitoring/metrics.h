#pragma once

#include <prometheus/counter.h>
#include <prometheus/family.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

namespace farframe {

// What is counted as it happens. GET /metrics adds what can be read at any moment. A label's value always comes from
// a fixed set, and never from a client or a worker.
class Metrics {
  prometheus::Registry registry_;

 public:
  using Counters = prometheus::Family<prometheus::Counter>;
  using Timings = prometheus::Family<prometheus::Histogram>;

  // There is one for the process, since a request may end after all else has.
  static Metrics& instance();

  static void observe(Timings& timings, const prometheus::Labels& labels, double milliseconds);
  std::vector<prometheus::MetricFamily> collect() const { return registry_.Collect(); }

  Counters &requests, &errors, &cache, &received_bytes, &sent_bytes, &streams, &frames, &stream_errors;
  Timings &request_times, &stage_times, &frame_times;
  prometheus::Gauge &requests_in_flight, &upload_bytes, &open_streams;

 private:
  Metrics();
};

// Each puts "farframe_" before the name.
Metrics::Counters& add_counters(prometheus::Registry& registry, const std::string& name, const std::string& help);
prometheus::Family<prometheus::Gauge>& add_gauges(prometheus::Registry& registry, const std::string& name,
                                                  const std::string& help);

}  // namespace farframe
