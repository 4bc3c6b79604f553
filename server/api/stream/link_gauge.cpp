#include "server/api/stream/link_gauge.h"

#include <algorithm>
#include <cmath>

namespace farframe {

// The link starts on a frame when it is sent, or when the one before is through, and its acknowledgement comes a round
// trip after the link is done. So the time between is the frame's own, however long it has queued.
std::optional<LinkGauge::Flight> LinkGauge::note_ack(uint32_t frame, double now, double round_trip) {
  constexpr double kept = 0.85, longest_sample = 100;
  std::optional<Flight> acknowledged;
  for (; !in_flight_.empty() && in_flight_.front().frame <= frame; in_flight_.pop_front())
    acknowledged = in_flight_.front();
  if (!acknowledged) return std::nullopt;
  round_trip_ = std::min(round_trip, now - acknowledged->sent);
  const double time = std::max(0.01, now - std::max(last_ack_, acknowledged->sent + round_trip_));
  // One large picture must not outweigh the news of a second's drafts.
  const double weight = std::min(1.0, longest_sample / time);
  bytes_ = kept * bytes_ + weight * static_cast<double>(acknowledged->bytes);
  time_ = kept * time_ + weight * time;
  last_ack_ = now;
  ++samples_;
  return acknowledged;
}

double LinkGauge::wait(double now, double lead) const {
  // The link is left a little idle, so that any queue drains.
  constexpr double slowness = 1.05, jitter = 15;
  double free = last_ack_ - round_trip_, behind_oldest = 0;
  for (const Flight& flight : in_flight_) {
    const double time = slowness * time_for(static_cast<double>(flight.bytes));
    free = std::max(free, flight.sent) + time;
    if (&flight != &in_flight_.front()) behind_oldest += time;
  }
  // If the link has slowed or stalled, only the lack of acknowledgements tells. So no more is sent than a round trip
  // holds.
  if (behind_oldest > round_trip_ + lead + jitter) return INFINITY;
  return std::max(0.0, free - lead - now);
}

}  // namespace farframe
