#include "server/worker/background_loads.h"

#include <algorithm>
#include <thread>

#include <tbb/task_arena.h>

#include "base/parallel.h"

namespace farframe {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto look_every = 5ms;

bool is_done(const std::future<BackgroundLoads::ModelPtr>& model) {
  return model.wait_for(0s) == std::future_status::ready;
}

}  // namespace

BackgroundLoads::ModelPtr BackgroundLoads::await(const std::string& key, const ModelOptions& options,
                                                 const std::function<ModelPtr()>& load) {
  constexpr int most_at_once = 4;
  auto found = std::ranges::find_if(loads_, [&](const Load& one) { return one.key == key && one.options == options; });
  if (found == loads_.end()) {
    stop_if_interrupted();
    while (std::ranges::count_if(loads_, [](const Load& one) { return !is_done(one.model); }) >= most_at_once) {
      std::this_thread::sleep_for(look_every);
      stop_if_interrupted();
    }
    const auto run = [load, cores = core_count()] { return tbb::task_arena(cores).execute(load); };
    found = loads_.insert(loads_.end(), {key, options, std::async(std::launch::async, run)});
  }
  while (found->model.wait_for(look_every) != std::future_status::ready) {
    found->last_awaited = Clock::now();
    stop_if_interrupted();
  }
  std::future<ModelPtr> model = std::move(found->model);
  loads_.erase(found);
  return model.get();
}

void BackgroundLoads::drop_unused() {
  loads_.remove_if([](const Load& one) { return is_done(one.model) && Clock::now() - one.last_awaited > 3s; });
}

void BackgroundLoads::stop_if_interrupted() const {
  if (token_.take_request()) throw Interrupted();
}

}  // namespace farframe
