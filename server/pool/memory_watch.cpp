#include "server/pool/memory_watch.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace farframe {

void MemoryWatch::start() {
  if (!std::exchange(is_watching_, true)) timer_.after(std::chrono::milliseconds(50), [this] { check(); });
}

bool MemoryWatch::has_room_for(size_t bytes) const {
  for (Tenant* tenant : tenants_) bytes += tenant->measure_memory().total;
  return bytes <= limit_ / 4 * 3;
}

void MemoryWatch::check() {
  is_watching_ = false;
  size_t total = 0, largest = 0;
  std::tuple<bool, size_t> worst;
  Tenant* culprit = nullptr;
  for (Tenant* tenant : tenants_) {
    const Use use = tenant->measure_memory();
    if (use.is_working) start();
    total += use.total;
    largest = std::max(largest, use.largest);
    const std::tuple rank(!use.insists || use.total > limit_, use.total);
    if (!use.can_give_up || rank <= worst) continue;
    worst = rank;
    culprit = tenant;
  }
  if (total <= limit_) return;
  if (largest <= limit_ && std::ranges::any_of(tenants_, &Tenant::give_up_spare)) return;
  if (culprit) culprit->give_up_work();
}

}  // namespace farframe
