#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>

namespace farframe {

// Learns a link's speed from when frames are acknowledged, and tells when it will be free. Times are in milliseconds.
class LinkGauge {
 public:
  struct Flight {
    uint32_t frame;
    size_t bytes;
    double sent;
    double jpeg_pixels = 0;  // For whoever sent it. 0 unless its time tells what JPEG drafts cost.
    bool is_final = false;
  };

  void note_sent(const Flight& flight) { in_flight_.push_back(flight); }
  // Returns that frame, unless it was acknowledged before. `round_trip` is the socket's.
  std::optional<Flight> note_ack(uint32_t frame, double now, double round_trip);

  const std::deque<Flight>& in_flight() const { return in_flight_; }
  double round_trip() const { return round_trip_; }
  bool is_measured() const { return samples_ >= 2; }
  double time_for(double bytes) const { return bytes * time_ / bytes_; }
  // How long until a frame that takes `lead` to draw would find the link free. Infinite if that takes an
  // acknowledgement.
  double wait(double now, double lead) const;

 private:
  std::deque<Flight> in_flight_;
  double round_trip_ = 0, last_ack_ = 0;
  // Sums over the latest frames. They start as a slight guess at 10 Mbit/s.
  double bytes_ = 1.25, time_ = 0.001;
  size_t samples_ = 0;
};

}  // namespace farframe
