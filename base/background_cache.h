#pragma once

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include <sys/resource.h>

#include "base/parallel.h"
#include "base/weak_cache.h"

namespace farframe {

// A WeakCache for what is slow to make and can be done without. Values are made on a few threads of its own, at
// low priority.
template <class Owner, class Value>
class BackgroundCache {
 public:
  // It should ask `is_wasted` now and then, and may return anything once that holds.
  using Make = std::function<Value(const Owner& owner, const std::function<bool()>& is_wasted)>;

  explicit BackgroundCache(Make make) : make_(std::move(make)) {}

  // Null until the value is made, which the first call asks for.
  std::shared_ptr<const Value> find_or_start(const std::shared_ptr<const Owner>& owner) {
    const std::lock_guard lock(mutex_);
    if (const auto* known = values_.find(owner.get())) return *known;
    values_.put(owner, nullptr);
    waiting_.emplace_back(owner);
    if (makers_.size() < std::min({waiting_.size(), static_cast<size_t>(core_count()), most_makers}))
      makers_.emplace_back([this](const std::stop_token& stop) { make_waiting(stop); });
    wake_.notify_one();
    return nullptr;
  }

  // Returns whether anything is left.
  bool drop_unused() {
    const std::lock_guard lock(mutex_);
    values_.drop_unused();
    return !values_.empty();
  }

 private:
  static constexpr size_t most_makers = 4;

  void make_waiting(const std::stop_token& stop) {
    // On Linux this is the calling thread alone.
    setpriority(PRIO_PROCESS, 0, 15);
    std::unique_lock lock(mutex_);
    while (wake_.wait(lock, stop, [&] { return !waiting_.empty(); }) && !stop.stop_requested()) {
      const std::shared_ptr<const Owner> owner = waiting_.front().lock();
      waiting_.pop_front();
      if (!owner) continue;
      lock.unlock();
      bool was_wasted = false;
      std::shared_ptr<const Value> value;
      try {
        value = std::make_shared<const Value>(
            make_(*owner, [&] { return was_wasted |= stop.stop_requested() || owner.use_count() == 1; }));
      } catch (const std::bad_alloc&) {
        // It is then done without.
      }
      lock.lock();
      if (!was_wasted) values_.put(owner, std::move(value));
    }
  }

  Make make_;
  std::mutex mutex_;
  std::condition_variable_any wake_;
  WeakCache<Owner, std::shared_ptr<const Value>> values_;
  std::deque<std::weak_ptr<const Owner>> waiting_;
  std::vector<std::jthread> makers_;
};

}  // namespace farframe
