#pragma once

#include <vector>

#include "server/loop/event_loop.h"

namespace farframe {

// Holds the requests' workers and the streams' workers to one limit, by ending one worker at a time.
class MemoryWatch {
 public:
  struct Use {
    size_t total = 0, largest = 0;  // Bytes, in all of a tenant's workers and in one.
    bool is_working = false;
    bool can_give_up = false;  // It has work or scenes to lose.
    bool insists = false;      // Its job has given way once already.
  };

  class Tenant {
   public:
    virtual ~Tenant() = default;
    virtual Use measure_memory() = 0;
    // Ends a worker that only keeps things in case they are wanted again. Returns whether there was one.
    virtual bool give_up_spare() = 0;
    // Ends the worker that is most to blame.
    virtual void give_up_work() = 0;
  };

  MemoryWatch(EventLoop& loop, size_t limit) : limit_(limit), timer_(loop) {}

  void add(Tenant& tenant) { tenants_.push_back(&tenant); }
  void remove(Tenant& tenant) { std::erase(tenants_, &tenant); }
  // Watches until no tenant is working.
  void start();
  // Whether so many more bytes would leave the workers well within the limit.
  bool has_room_for(size_t bytes) const;

 private:
  void check();

  size_t limit_;
  std::vector<Tenant*> tenants_;
  Timer timer_;
  bool is_watching_ = false;
};

}  // namespace farframe
