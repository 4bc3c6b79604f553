#include "server/loop/async.h"

#include <thread>

#include <gtest/gtest.h>

namespace farframe {
namespace {

using namespace std::chrono_literals;

Async<> then_stop(EventLoop& loop, Async<> coroutine) {
  co_await coroutine;
  loop.post([&loop] { loop.stop(); });
}

void run(EventLoop& loop, Async<> coroutine) {
  const Async<> whole = then_stop(loop, std::move(coroutine));
  loop.run();
  EXPECT_FALSE(whole.is_running());
}

Async<> add_in_background(EventLoop& loop, int& sum, std::string& failure) {
  const auto is_elsewhere = [here = std::this_thread::get_id()] { return int{std::this_thread::get_id() != here}; };
  for (int i = 0; i < 3; ++i) sum += co_await offload(loop, is_elsewhere);
  try {
    const auto fail = [] { throw std::runtime_error("no"); };
    co_await offload(loop, fail);
  } catch (const std::exception& thrown) {
    failure = thrown.what();
  }
}

TEST(Async, GivesWhatOffloadedWorkReturnsOrThrows) {
  EventLoop loop;
  int sum = 0;
  std::string failure;
  run(loop, add_in_background(loop, sum, failure));
  EXPECT_EQ(sum, 3);
  EXPECT_EQ(failure, "no");
}

Async<> collect(const Pending<int>& next, std::shared_ptr<std::vector<int>> values) {
  while (true) {
    const int value = co_await next;
    values->push_back(value);
  }
}

TEST(Async, IsResumedByTheLoopAndNeverOnceItIsDestroyed) {
  EventLoop loop;
  const Pending<int> next(loop);
  const auto values = std::make_shared<std::vector<int>>();
  next.setter()(1);
  Async<> collector = collect(next, values);
  next.setter()(2);
  EXPECT_EQ(*values, std::vector{1});
  run(loop, sleep_for(loop, 1ms));
  EXPECT_EQ(*values, (std::vector{1, 2}));

  next.setter()(3);
  collector = {};
  EXPECT_EQ(values.use_count(), 1);
  run(loop, sleep_for(loop, 1ms));
  EXPECT_EQ(*values, (std::vector{1, 2}));
}

}  // namespace
}  // namespace farframe
