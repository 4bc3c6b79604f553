#include "server/batch/batch_runner.h"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "base/text.h"
#include "protocol/problem.h"
#include "protocol/scene/picture_set.h"

namespace farframe {
namespace {

using namespace std::chrono_literals;

// An item is only delivered more than `most_attempts` times if servers went silent while they had it.
constexpr int most_attempts = 3, most_deliveries = most_attempts + 1;
constexpr size_t most_queued = 1'000'000, most_files = 1000, most_file_bytes = size_t{1} << 30;

std::string ending_for(std::string_view type) {
  using enum ImageFormat;
  for (const ImageFormat format : {jpeg, webp, npy, webm, gif}) {
    if (type == media_type(format)) return std::string(file_ending(format));
  }
  return std::string(file_ending(png));
}

void log_current_failure() {
  const Error failure = current_error();
  // The store logs these itself, and only once.
  if (failure.code() != ErrorCode::damaged && failure.code() != ErrorCode::storage_failed)
    spdlog::error("batch work failed: {}", printable(failure.what()));
}

// Nothing else would offer a batch's items again, so a store that is away is asked until it answers.
Async<Store::Ids> ask_until_answered(EventLoop& loop, std::function<Async<Store::Ids>()> ask) {
  for (;;) {
    try {
      co_return co_await ask();
    } catch (const std::exception&) {
      if (const ErrorCode code = current_error().code(); code != ErrorCode::storage_failed && code != ErrorCode::busy)
        throw;
    }
    co_await sleep_for(loop, 1s);
  }
}

Task task_for(Store& store, const BatchItem& item, OwedItem owed) {
  Task task{{owed.options, owed.input.size, owed.input.asset.name(), item.asset}};
  task.input = std::make_shared<const Descriptor>(std::move(owed.input.content));
  task.open_file = [&store, batch = item.batch](message::FileRequest request) -> Async<OpenedFile> {
    if (request.kind != message::FileRequest::Kind::source) throw Error(ErrorCode::not_found, "an asset has no folder");
    const BatchItem wanted{batch, request.source};
    OpenedAsset held = co_await store.open_held_asset(wanted);
    co_return OpenedFile{std::move(held.content), held.asset.name()};
  };
  task.assets = {item.asset};
  task.yields = true;
  return task;
}

}  // namespace

BatchRunner::BatchRunner(EventLoop& loop, Pool& pool, Store& store, std::string_view queue_url)
    : loop_(loop),
      pool_(pool),
      store_(store),
      queue_(queue_url.empty() ? make_local_queue(loop) : make_nats_queue(loop, store, queue_url)) {
  offers_.add(offer_all_owed());
}

BatchRunner::~BatchRunner() {
  for (Work& work : works_) drop(work, Ending::put_back);
}

void BatchRunner::check_room(size_t items) const {
  if (queue_->size() + items <= most_queued) return;
  throw Error(ErrorCode::busy, "{} batch items are already waiting, and the limit is {}; try again later",
              queue_->size(), most_queued);
}

void BatchRunner::stop(const std::string& batch) {
  queue_->withdraw(batch);
  for (Work& work : works_) {
    if (work.delivery.item.batch == batch) drop(work, Ending::settled);
  }
}

Async<> BatchRunner::offer_all_owed() try {
  const std::function<Async<Store::Ids>()> ask = [this] { return store_.batch_ids(); };
  const Store::Ids batches = co_await ask_until_answered(loop_, ask);
  for (const std::string& batch : batches) co_await offer_owed(batch);
} catch (const std::exception&) {
  log_current_failure();
}

Async<> BatchRunner::offer_owed(std::string batch) try {
  const std::function<Async<Store::Ids>()> ask = [&] { return store_.owed_items(batch); };
  Store::Ids owed = co_await ask_until_answered(loop_, ask);
  queue_->offer(batch, std::move(owed));
} catch (const std::exception&) {
  log_current_failure();
}

Async<> BatchRunner::take_items() {
  while (true) {
    // While one item is drawn, another is read or written.
    co_await wait_until_in_hand(2 * pool_.config().workers - 1);
    // The next items would fare no better than the one that failed.
    if (std::exchange(has_store_failed_, false)) co_await sleep_for(loop_, 1s);
    const Delivery delivery = co_await queue_->next();
    works_.remove_if([](const Work& old) { return !old.is_in_hand; });
    Work& work = works_.emplace_back(Work{delivery});
    // It may have ended other servers, so it is drawn with no other item in hand.
    const bool is_suspect = delivery.attempt > most_attempts;
    if (is_suspect) co_await wait_until_in_hand(1);
    if (work.is_in_hand) work.progress = see_through(work);
    if (is_suspect) co_await wait_until_in_hand(0);
  }
}

Async<> BatchRunner::wait_until_in_hand(size_t most) {
  while (std::cmp_greater(std::ranges::count_if(works_, &Work::is_in_hand), most)) co_await given_back_;
}

Async<> BatchRunner::see_through(Work& work) {
  // On a full disk, the item stays owed.
  Ending ending = Ending::put_back;
  try {
    ending = co_await attempt(work.delivery);
  } catch (const std::exception&) {
    log_current_failure();
  }
  give_back(work, ending);
}

Async<BatchQueue::Ending> BatchRunner::attempt(Delivery delivery) {
  std::string name;
  ItemResult result;
  try {
    std::optional<OwedItem> owed = co_await store_.open_item(delivery.item);
    if (!owed) co_return Ending::settled;
    name = owed->input.asset.name();
    result = co_await draw(delivery, std::move(*owed));
  } catch (const std::exception&) {
    Error error = current_error();
    if (error.code() == ErrorCode::storage_failed) {
      has_store_failed_ = true;
      co_return Ending::put_back;
    }
    // Only a crash may turn out differently next time.
    if (error.code() == ErrorCode::render_failed) {
      if (delivery.attempt < most_attempts) co_return Ending::retry;
      error = Error(error.code(), "gave up after {} attempts: {}", std::min(delivery.attempt, most_deliveries),
                    error.what());
    }
    result.report = {{"status", "failed"}, {"error", to_json(error)}};
  }
  result.report.insert(result.report.begin(), {{"asset", delivery.item.asset}, {"name", name}});
  co_await store_.publish(delivery.item, std::move(result));
  co_return Ending::settled;
}

Async<ItemResult> BatchRunner::draw(Delivery delivery, OwedItem owed) {
  const BatchItem& item = delivery.item;
  if (delivery.attempt > most_deliveries)
    throw Error(ErrorCode::render_failed, "the servers that took it stopped answering");
  spdlog::info("batch {} starts on {}, attempt {}", item.batch, item.asset, delivery.attempt);
  Pool::Ticket ticket = pool_.submit(task_for(store_, item, std::move(owed)));

  ItemResult result;
  size_t bytes = 0;
  while (const std::optional<NamedFile> file = co_await ticket.next_file()) {
    result.files.push_back({item.asset + PictureSet::suffix(file->name), file->content});
    bytes += file->content.size();
    if (result.files.size() > most_files || bytes > most_file_bytes) {
      throw Error(ErrorCode::limit_exceeded, "an item may make up to {} files, of {} MiB in all", most_files,
                  most_file_bytes >> 20);
    }
  }
  const Result drawn = co_await ticket.result();
  if (result.files.empty())
    result.files.push_back({item.asset + "." + ending_for(drawn.about.media_type), drawn.content});
  co_await store_.check_room(bytes + drawn.content.size());

  Json::Array names;
  for (const ItemResult::File& file : result.files) names.emplace_back(file.name);
  constexpr size_t longest_warnings = 2000;
  result.report = {
      {"status", "succeeded"}, {"files", names}, {"warnings", to_json(drawn.about.warnings, longest_warnings)}};
  co_return result;
}

void BatchRunner::give_back(Work& work, Ending ending) {
  if (!std::exchange(work.is_in_hand, false)) return;
  queue_->give_back(work.delivery, ending);
  watched_.insert(work.delivery.item.batch);
  given_back_.setter()();
}

void BatchRunner::drop(Work& work, Ending ending) {
  work.progress = {};
  give_back(work, ending);
}

// A batch may have finished, and another server may have cancelled it.
Async<> BatchRunner::watch_batches() {
  constexpr int most_looks_without_workers = 5;
  for (int looks_without_workers = 0;;) {
    co_await sleep_for(loop_, 1s);
    looks_without_workers = pool_.ready_workers() == 0 ? looks_without_workers + 1 : 0;
    for (Work& work : works_) {
      if (work.is_in_hand) watched_.insert(work.delivery.item.batch);
      // Another server may have workers that can start.
      if (looks_without_workers >= most_looks_without_workers) drop(work, Ending::put_back);
    }
    const std::set<std::string> batches = std::exchange(watched_, {});
    for (const std::string& batch : batches) {
      try {
        const bool is_open = co_await store_.is_batch_open(batch);
        if (!is_open) stop(batch);
      } catch (const std::exception&) {
        log_current_failure();
      }
    }
  }
}

}  // namespace farframe
