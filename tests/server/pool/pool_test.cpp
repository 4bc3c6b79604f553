#include "server/pool/pool.h"

#include <tuple>

#include <gmock/gmock.h>
#include <spdlog/spdlog.h>

// The workers are those of scripted_worker.cpp.
namespace farframe {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

class PoolTest : public testing::Test {
 protected:
  void start(PoolConfig config = {}) {
    spdlog::set_level(spdlog::level::off);
    pool_.emplace(loop_, config, [](const std::optional<Error>& failure) { EXPECT_FALSE(failure); });
    run_until([&] { return pool_->ready_workers() == config.workers; });
  }

  void run_for(std::chrono::milliseconds time) {
    Timer timer(loop_);
    timer.after(time, [this] { loop_.stop(); });
    loop_.run();
  }

  void run_until(const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + 30s;
    while (!condition()) {
      if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("it never happened");
      run_for(1ms);
    }
  }

  template <class T>
  T wait_for(Async<T> work) {
    run_until([&] { return !work.is_running(); });
    return work.await_resume();
  }

  Pool::Ticket submit(const std::string& plan, bool yields = false, FileOpener open_file = {}) {
    return pool_->submit({.job = {.input_path = plan},
                          .input = std::make_shared<const Descriptor>(seal_bytes("input")),
                          .open_file = std::move(open_file),
                          .yields = yields});
  }

  // A task that notes each time that a worker starts on it, and goes on until `gate` is set, if there is one.
  Pool::Ticket submit_noted(const std::string& name, bool yields = false, const Pending<>* gate = nullptr) {
    return submit("ask", yields, [this, name, gate](message::FileRequest /*request*/) -> Async<OpenedFile> {
      started_.push_back(name);
      if (gate) co_await *gate;
      co_return OpenedFile{seal_bytes(name)};
    });
  }

  std::string content_of(Pool::Ticket& ticket) { return std::string(wait_for(ticket.result()).content.view()); }
  Error error_of(Pool::Ticket& ticket) { return std::get<Error>(wait_for(ticket.outcome())); }
  std::string next_name(Pool::Ticket& ticket) { return wait_for(ticket.next_file()).value_or(NamedFile{"end"}).name; }
  std::string worker_id() {
    Pool::Ticket ticket = submit("any");
    return wait_for(ticket.result()).about.media_type;
  }
  uint64_t losses(WorkerLosses::Cause cause) const { return pool_->worker_stats().losses.count(cause); }

  EventLoop loop_;
  Pending<> gate_{loop_};
  std::vector<std::string> started_;
  std::optional<Pool> pool_;
};

TEST_F(PoolTest, RunsRequestsInOrderAndBeforeTasksThatYield) {
  start();
  Pool::Ticket first = submit_noted("first"), item = submit_noted("item", true), second = submit_noted("second"),
               third = submit_noted("third");
  EXPECT_EQ(content_of(item), "item");
  EXPECT_THAT(started_, ElementsAre("first", "second", "third", "item"));
  EXPECT_EQ(content_of(second), "second");
}

TEST_F(PoolTest, RefusesRequestsPastTheWaitingLimit) {
  start({.most_waiting = 2});
  Pool::Ticket running = submit("hang"), first = submit("a"), second = submit("b");
  EXPECT_THAT([&] { return submit("c"); }, testing::Throws<Error>(testing::Property(&Error::code, ErrorCode::busy)));
  EXPECT_NO_THROW(std::ignore = submit("item", true));
  first = {};
  EXPECT_NO_THROW(std::ignore = submit("c"));
}

TEST_F(PoolTest, NeverStartsATaskWhoseTicketIsDropped) {
  start();
  Pool::Ticket first = submit_noted("first"), dropped = submit_noted("dropped"), last = submit_noted("last");
  dropped = {};
  content_of(last);
  EXPECT_THAT(started_, ElementsAre("first", "last"));
}

TEST_F(PoolTest, ReplacesAWorkerThatGoesOnWithADroppedTask) {
  start();
  const std::string before = worker_id();
  std::ignore = submit("hang");
  EXPECT_NE(worker_id(), before);
  EXPECT_EQ(losses(WorkerLosses::abandoned), 1);
}

TEST_F(PoolTest, CancelsTheOpenerOfADroppedTask) {
  start();
  const auto local = std::make_shared<int>();
  Pool::Ticket ticket =
      submit("ask", false, [this, weak = std::weak_ptr(local)](message::FileRequest /*request*/) -> Async<OpenedFile> {
        const auto held = weak.lock();
        co_await gate_;
        co_return OpenedFile();
      });
  run_until([&] { return local.use_count() == 2; });
  ticket = {};
  EXPECT_EQ(local.use_count(), 1);
  Pool::Ticket next = submit("next");
  EXPECT_EQ(content_of(next), "next");
}

TEST_F(PoolTest, ServesOthersWhileAFileIsSlowToOpen) {
  start({.workers = 2});
  Pool::Ticket slow = submit_noted("slow", false, &gate_);
  run_until([&] { return !started_.empty(); });
  Pool::Ticket quick = submit_noted("quick");
  EXPECT_EQ(content_of(quick), "quick");
  gate_.setter()();
  EXPECT_EQ(content_of(slow), "slow");
}

TEST_F(PoolTest, PassesAnOpenersRefusalToTheWorker) {
  start();
  Pool::Ticket ticket = submit("ask", false, blocking_opener([](const message::FileRequest& request) -> OpenedFile {
                                 throw Error(ErrorCode::forbidden, "not {}", request.source);
                               }));
  const Error error = error_of(ticket);
  EXPECT_EQ(error.code(), ErrorCode::forbidden);
  EXPECT_STREQ(error.what(), "not wanted");
}

TEST_F(PoolTest, FailsOnlyTheTaskWhoseWorkerCrashes) {
  start();
  Pool::Ticket crash = submit("crash"), next = submit("next");
  const Error error = error_of(crash);
  EXPECT_EQ(error.code(), ErrorCode::render_failed);
  EXPECT_THAT(error.what(), HasSubstr("the worker exited with status 3"));
  EXPECT_EQ(content_of(next), "next");
  EXPECT_EQ(losses(WorkerLosses::crash), 1);
}

TEST_F(PoolTest, EndsATaskAtTheTimeLimit) {
  start({.timeout = 0.05});
  Pool::Ticket ticket = submit("hang");
  EXPECT_THAT(error_of(ticket).what(), HasSubstr("within the limit of 0.05 seconds"));
  EXPECT_EQ(losses(WorkerLosses::timeout), 1);
  run_until([&] { return pool_->ready_workers() == 1; });
}

TEST_F(PoolTest, EndsATaskAtTheMemoryLimit) {
  start({.memory_limit = 128 << 20});
  Pool::Ticket ticket = submit("grow");
  EXPECT_THAT(error_of(ticket).what(), HasSubstr("more than the limit of 128 MiB"));
  EXPECT_EQ(losses(WorkerLosses::memory), 1);
}

TEST_F(PoolTest, PreemptsATaskThatYieldsAndStartsItAgain) {
  start();
  Pool::Ticket item = submit_noted("item", true, &gate_);
  run_until([&] { return !started_.empty(); });
  Pool::Ticket request = submit_noted("request");
  EXPECT_EQ(content_of(request), "request");
  gate_.setter()();
  EXPECT_EQ(content_of(item), "item");
  EXPECT_THAT(started_, ElementsAre("item", "request", "item"));
  EXPECT_EQ(losses(WorkerLosses::displaced), 1);
}

TEST_F(PoolTest, MakesEachFileOnlyOnceItIsAskedFor) {
  start();
  Pool::Ticket ticket = submit("files", true);
  for (const std::string name : {"0", "1", "2"}) {
    // A worker that ran ahead would end meanwhile.
    run_for(30ms);
    EXPECT_EQ(pool_->worker_stats().busy, 1);
    const NamedFile file = wait_for(ticket.next_file()).value();
    EXPECT_EQ(file.name, name);
    EXPECT_EQ(file.content.view(), "content " + name);
  }
  EXPECT_EQ(next_name(ticket), "end");
  EXPECT_EQ(content_of(ticket), "");
}

TEST_F(PoolTest, PausesARequestWhoseFilesAreNotTaken) {
  start();
  Pool::Ticket slow = submit("files");
  EXPECT_EQ(next_name(slow), "0");
  Pool::Ticket other = submit("other");
  EXPECT_EQ(content_of(other), "other");
  for (const char* name : {"1", "2", "end"}) EXPECT_EQ(next_name(slow), name);
  EXPECT_EQ(content_of(slow), "");
  EXPECT_EQ(pool_->task_stats(false).started, 2);
}

TEST_F(PoolTest, CountsAResultAsUnsentWhileItIsHeld) {
  start();
  Pool::Ticket ticket = submit("seven77");
  std::optional<Result> result = wait_for(ticket.result());
  EXPECT_EQ(pool_->unsent().total(), 7);
  result.reset();
  EXPECT_EQ(pool_->unsent().total(), 0);
}

TEST_F(PoolTest, RefusesRequestsWhenItStops) {
  start();
  Pool::Ticket running = submit("hang"), waiting = submit("waiting"), item = submit("item", true);
  pool_->refuse_requests({ErrorCode::unavailable, "stopping"});
  EXPECT_STREQ(error_of(running).what(), "stopping");
  EXPECT_STREQ(error_of(waiting).what(), "stopping");
  EXPECT_EQ(content_of(item), "item");
}

}  // namespace
}  // namespace farframe
