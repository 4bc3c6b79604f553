// The store is the record of what is owed, and NATS holds only what is next. There are three kinds of message, and
// whichever replica fetches one does what it asks:
//
//   sweep          Gives a turn to each batch that is owed items. It comes every few seconds, and mends any loss.
//   BATCH.turn     Publishes the batch's next few items, and then its next turn. So batches take turns.
//   BATCH.ASSET    Draws that item.
//
// The queue refuses a message that it already has, so it is always safe to publish one again.

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include <spdlog/spdlog.h>

#include "base/text.h"
#include "server/batch/batch_queue.h"
#include "server/batch/nats_link.h"
#include "server/store/folder/batch_store.h"

namespace farframe {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::string_view sweep_subject = "sweep", turn_name = "turn";
constexpr size_t items_a_turn = 32;
constexpr auto heartbeat = NatsLink::longest_silence / 5;

void publish_turn(NatsLink& link, const std::string& batch, const std::string& first_asset) {
  link.publish(fmt::format("{}.{}", batch, turn_name), first_asset);
}

// One batch that can't be read must not hold up the others.
template <class Read>
auto read_or_nothing(Read read) -> decltype(read()) try {
  return read();
} catch (const std::exception& failure) {
  spdlog::error("can't read a batch: {}", printable(failure.what()));
  return {};
}

// One thread keeps the link and sends, and another waits for messages.
class NatsQueue : public BatchQueue {
 public:
  NatsQueue(EventLoop& loop, const BatchStore& store, NatsAddress address)
      : loop_(loop), store_(store), address_(std::move(address)) {
    keeper_ = std::jthread([this](const std::stop_token& stop) { stay_linked(stop); });
  }

  void offer(const std::string& batch, std::vector<std::string> assets) override {
    if (assets.empty()) return;
    size_ += assets.size();
    send([batch, first = assets.front()](NatsLink& link) { publish_turn(link, batch, first); });
  }

  // Its few messages are dropped as they come up.
  void withdraw(const std::string& /*batch*/) override {}

  void next(Take take) override {
    take_ = std::move(take);
    const std::lock_guard lock(mutex_);
    wants_item_ = true;
    changed_.notify_all();
  }

  size_t size() const override { return size_; }

 private:
  using Chore = std::function<void(NatsLink&)>;

  class Loan : public Delivery {
   public:
    Loan(NatsQueue& queue, BatchItem item, const NatsLink::Message& message)
        : queue_(queue), item_(std::move(item)), attempt_(message.deliveries), receipt_(message.receipt) {}

    const BatchItem& item() const override { return item_; }
    int attempt() const override { return attempt_; }
    void settle() override {
      queue_.send([receipt = receipt_](NatsLink& link) { link.remove(receipt); });
    }
    void retry() override {
      queue_.send([receipt = receipt_](NatsLink& link) { link.hand_back(receipt, 1s); });
    }
    // NATS would count another delivery. A sweep finds the item instead.
    void put_back() override { settle(); }

   private:
    NatsQueue& queue_;
    BatchItem item_;
    int attempt_;
    NatsLink::Receipt receipt_;
  };

  void send(Chore chore) {
    const std::lock_guard lock(mutex_);
    chores_.push_back(std::move(chore));
    changed_.notify_all();
  }

  std::vector<Chore> wait_for_chores(const std::stop_token& stop, Clock::time_point deadline) {
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, stop, deadline, [this] { return !chores_.empty(); });
    return std::exchange(chores_, {});
  }

  void stay_linked(const std::stop_token& stop) {
    std::string trouble;
    while (!stop.stop_requested()) {
      try {
        const std::string name = store_.queue_name();
        NatsLink link(address_, name);
        spdlog::info("batch items come from the queue at {}", address_.server);
        trouble.clear();
        serve(link, name, stop);
      } catch (const std::exception& failure) {
        if (std::exchange(trouble, failure.what()) != failure.what())
          spdlog::warn("batches wait for the queue at {}: {}", address_.server, printable(trouble));
      }
      // Chores are dropped meanwhile. A sweep makes up for them.
      for (const auto again = Clock::now() + 1s; Clock::now() < again && !stop.stop_requested();)
        wait_for_chores(stop, again);
    }
  }

  void serve(NatsLink& link, const std::string& name, const std::stop_token& stop) {
    const std::jthread fetcher([&](const std::stop_token& done) {
      const std::stop_callback wake(done, [&] { link.close(); });
      fetch_items(link, done);
    });
    auto beat = Clock::now();
    for (bool is_last_round = false; !is_last_round;) {
      is_last_round = stop.stop_requested();
      if (!is_last_round && Clock::now() >= beat) {
        // If the folder hangs or has gone, this stops the heartbeat, and other replicas get our items.
        if (store_.queue_name() != name) throw Error(ErrorCode::unavailable, "the data folder has changed");
        link.keep_alive();
        link.publish_seldom(sweep_subject);
        if (const auto count = parse_number(link.announcement().value_or("")); count >= 0)
          size_ = static_cast<size_t>(*count);
        beat = Clock::now() + heartbeat;
      }
      for (const Chore& chore : wait_for_chores(stop, beat)) chore(link);
    }
  }

  bool wait_until_wanted(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    return changed_.wait(lock, stop, [this] { return wants_item_; }) && !stop.stop_requested();
  }

  void fetch_items(NatsLink& link, const std::stop_token& stop) try {
    while (wait_until_wanted(stop)) {
      const auto message = link.fetch();
      if (!message) continue;
      const size_t dot = message->subject.find('.');
      BatchItem item{message->subject.substr(0, dot), message->subject.substr(dot + 1)};
      if (message->subject == sweep_subject) {
        sweep(link, *message);
      } else if (item.asset == turn_name) {
        take_turn(link, item.batch, *message);
      } else {
        deliver(std::make_shared<Loan>(*this, std::move(item), *message));
      }
    }
  } catch (const std::exception&) {
    send([failure = std::current_exception()](NatsLink& /*link*/) { std::rethrow_exception(failure); });
  }

  void sweep(NatsLink& link, const NatsLink::Message& message) {
    size_t waiting = 0;
    for (const std::string& batch : read_or_nothing([&] { return store_.ids(); })) {
      const auto owed = read_or_nothing([&] { return store_.take_stock(batch); });
      if (!owed.empty()) publish_turn(link, batch, owed.front());
      waiting += owed.size();
    }
    link.announce(std::to_string(waiting));
    link.remove(message.receipt);
  }

  void take_turn(NatsLink& link, const std::string& batch, const NatsLink::Message& message) {
    const auto owed = read_or_nothing([&] { return store_.owed_from({batch, message.body}, items_a_turn + 1); });
    for (size_t i = 0; i < std::min(owed.size(), items_a_turn); ++i) link.publish(batch + "." + owed[i]);
    link.remove_and_wait(message.receipt);
    if (owed.size() > items_a_turn) publish_turn(link, batch, owed.back());
  }

  void deliver(const std::shared_ptr<Delivery>& loan) {
    const std::lock_guard lock(mutex_);
    wants_item_ = false;
    loop_.post([this, loan, alive = std::weak_ptr(alive_)] {
      if (!alive.expired()) std::exchange(take_, nullptr)(loan);
    });
  }

  EventLoop& loop_;
  const BatchStore store_;
  const NatsAddress address_;
  Take take_;
  std::atomic<size_t> size_ = 0;  // For all replicas, as the last sweep found it, with what this one has added since.
  const std::shared_ptr<int> alive_ = std::make_shared<int>();

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<Chore> chores_;
  bool wants_item_ = false;
  std::jthread keeper_;
};

}  // namespace

std::unique_ptr<BatchQueue> make_nats_queue(EventLoop& loop, const BatchStore& store, std::string_view url) {
  return std::make_unique<NatsQueue>(loop, store, read_nats_address(url));
}

}  // namespace farframe
