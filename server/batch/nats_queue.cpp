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
#include <functional>
#include <mutex>
#include <thread>

#include <spdlog/spdlog.h>

#include "base/text.h"
#include "server/batch/batch_queue.h"
#include "server/batch/nats_link.h"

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

// One thread keeps the link and sends, and another waits for messages.
class NatsQueue : public BatchQueue {
 public:
  NatsQueue(EventLoop& loop, Store& store, NatsAddress address)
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

  Async<Delivery> next() override {
    announce_change([this] { wants_item_ = true; });
    co_return co_await delivered_;
  }

  void give_back(const Delivery& delivery, Ending ending) override {
    // NATS would count another delivery of an item that is put back. It is removed, and a sweep finds it.
    send([receipt = delivery.receipt, ending](NatsLink& link) {
      ending == Ending::retry ? link.hand_back(receipt, 1s) : link.remove(receipt);
    });
  }

  size_t size() const override { return size_; }

 private:
  using Chore = std::function<void(NatsLink&)>;

  void announce_change(const std::function<void()>& change) {
    const std::lock_guard lock(mutex_);
    change();
    changed_.notify_all();
  }

  void send(Chore chore) {
    announce_change([&] { chores_.push_back(std::move(chore)); });
  }

  // The store is used on the loop's thread, so ours ask there and wait. Empty if they are stopped first.
  template <class T>
  std::optional<T> ask(const std::stop_token& stop, std::function<Async<T>()> question) {
    const auto answer = std::make_shared<std::optional<Expected<T>>>();
    loop_.post([this, question, answer, weak = std::weak_ptr(questions_)] {
      if (const auto questions = weak.lock()) questions->add(relay(question, answer));
    });
    std::unique_lock lock(mutex_);
    if (!changed_.wait(lock, stop, [&] { return answer->has_value(); })) return std::nullopt;
    return (*answer)->take();
  }

  template <class T>
  Async<> relay(std::function<Async<T>()> question, std::shared_ptr<std::optional<Expected<T>>> answer) {
    Expected<T> found;
    try {
      found.return_value(co_await question());
    } catch (const std::exception&) {
      found.unhandled_exception();
    }
    announce_change([&] { *answer = std::move(found); });
  }

  std::optional<std::string> ask_name(const std::stop_token& stop) {
    return ask<std::string>(stop, [this] { return store_.queue_name(); });
  }

  // One batch that can't be read must not hold up the others.
  Store::Ids ask_ids(const std::stop_token& stop, std::function<Async<Store::Ids>()> question) try {
    return ask(stop, std::move(question)).value_or(Store::Ids());
  } catch (const std::exception& failure) {
    spdlog::error("can't read a batch: {}", printable(failure.what()));
    return {};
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
        const std::optional<std::string> name = ask_name(stop);
        if (!name) return;
        NatsLink link(address_, *name);
        spdlog::info("batch items come from the queue at {}", address_.server);
        trouble.clear();
        serve(link, *name, stop);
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
        // If the store hangs or has gone, this stops the heartbeat, and other replicas get our items.
        if (ask_name(stop).value_or(name) != name) throw Error(ErrorCode::unavailable, "the data folder has changed");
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
      const BatchItem item{message->subject.substr(0, dot), message->subject.substr(dot + 1)};
      if (message->subject == sweep_subject) {
        sweep(link, *message, stop);
      } else if (item.asset == turn_name) {
        take_turn(link, item.batch, *message, stop);
      } else {
        announce_change([this] { wants_item_ = false; });
        loop_.post(std::bind_front(delivered_.setter(), Delivery{item, message->deliveries, message->receipt}));
      }
    }
  } catch (const std::exception&) {
    send([failure = std::current_exception()](NatsLink& /*link*/) { std::rethrow_exception(failure); });
  }

  void sweep(NatsLink& link, const NatsLink::Message& message, const std::stop_token& stop) {
    size_t waiting = 0;
    for (const std::string& batch : ask_ids(stop, [this] { return store_.batch_ids(); })) {
      const auto owed = ask_ids(stop, [this, batch] { return store_.owed_items(batch); });
      if (!owed.empty()) publish_turn(link, batch, owed.front());
      waiting += owed.size();
    }
    link.announce(std::to_string(waiting));
    link.remove(message.receipt);
  }

  void take_turn(NatsLink& link, const std::string& batch, const NatsLink::Message& message,
                 const std::stop_token& stop) {
    const BatchItem first{batch, message.body};
    const auto owed = ask_ids(stop, [this, first] { return store_.owed_items_from(first, items_a_turn + 1); });
    for (size_t i = 0; i < std::min(owed.size(), items_a_turn); ++i) link.publish(batch + "." + owed[i]);
    link.remove_and_wait(message.receipt);
    if (owed.size() > items_a_turn) publish_turn(link, batch, owed.back());
  }

  EventLoop& loop_;
  Store& store_;
  const NatsAddress address_;
  Pending<Delivery> delivered_{loop_};
  std::atomic<size_t> size_ = 0;  // For all replicas, as the last sweep found it, with what this one has added since.
  const std::shared_ptr<AsyncGroup> questions_ = std::make_shared<AsyncGroup>();

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<Chore> chores_;
  bool wants_item_ = false;
  std::jthread keeper_;
};

}  // namespace

std::unique_ptr<BatchQueue> make_nats_queue(EventLoop& loop, Store& store, std::string_view url) {
  return std::make_unique<NatsQueue>(loop, store, read_nats_address(url));
}

}  // namespace farframe
