#pragma once

#include <deque>

#include "cli/thumbnails/item.h"
#include "server/loop/event_loop.h"

namespace farframe {

// Shows on standard error how far a run has come: as a bar on a terminal, else as a line now and then.
class Progress {
 public:
  Progress(EventLoop& loop, size_t total);
  ~Progress();

  void count(Status status);

 private:
  void show();

  size_t total_, done_ = 0, failed_ = 0;
  bool is_terminal_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Timer timer_;
};

// Lists whatever has no picture, with its cause, on standard error, then prints the totals.
void print_summary(const std::deque<Item>& items, std::chrono::duration<double> taken);

}  // namespace farframe
