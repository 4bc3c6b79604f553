#include "server/api/render_reply.h"

#include <spdlog/spdlog.h>

#include "base/text.h"
#include "protocol/problem.h"
#include "server/api/replies.h"
#include "server/store/zip_writer.h"

namespace farframe {
namespace {

// A job's files, as a zip that is sent while the worker makes more.
class ZipStream : public net::BodyStream {
 public:
  explicit ZipStream(UnsentBytes unsent) : unsent_(std::move(unsent)) {}

  void add(const NamedFile& file, std::function<void()> proceed) {
    // Copying a small file costs less than sending it apart from its header.
    constexpr size_t largest_copied = 64 << 10;
    std::string header = zip_.add(file.name, file.content.view());
    const bool is_small = file.content.size() <= largest_copied;
    push(unsent_.count(Bytes(is_small ? header.append(file.content.view()) : header)));
    if (!is_small) push(file.content);
    has_begun_ = true;
    proceed_ = std::move(proceed);
    pump();
  }

  void end(const Outcome& outcome) {
    if (const Error* error = std::get_if<Error>(&outcome)) {
      spdlog::warn("breaking off a zip: {}", printable(to_line(*error)));
      is_broken_ = true;
    } else {
      push(Bytes(zip_.finish()));
      push({});
    }
    pump();
  }

  void next(Deliver deliver) override {
    deliver_ = std::move(deliver);
    pump();
  }

  bool has_begun() const { return has_begun_; }

  Pool::Ticket ticket;

 private:
  void push(const Bytes& bytes) {
    ready_bytes_ += bytes.size();
    ready_.push_back(bytes);
  }

  void pump() {
    // Enough that the worker draws on while the last view is sent.
    constexpr size_t most_ready_bytes = 8 << 20;
    if (deliver_ && !ready_.empty()) {
      const Bytes bytes = ready_.front();
      ready_.pop_front();
      ready_bytes_ -= bytes.size();
      std::exchange(deliver_, nullptr)(to_chunk(bytes));
    } else if (deliver_ && is_broken_) {
      std::exchange(deliver_, nullptr)(std::nullopt);
    }
    const bool may_run_ahead = ready_bytes_ < most_ready_bytes && unsent_.has_room_to_spare();
    if (proceed_ && (deliver_ || may_run_ahead)) std::exchange(proceed_, nullptr)();
  }

  UnsentBytes unsent_;
  ZipWriter zip_;
  std::deque<Bytes> ready_;
  size_t ready_bytes_ = 0;
  bool has_begun_ = false, is_broken_ = false;
  Deliver deliver_;
  std::function<void()> proceed_;
};

}  // namespace

std::shared_ptr<void> start_render(Pool& pool, Task task, std::function<void(Outcome)> on_outcome,
                                   net::Exchange::Reply on_zip) {
  // The stream holds the ticket, so neither callback is called once it has gone.
  const auto stream = std::make_shared<ZipStream>(pool.unsent());
  task.take_part = [weak = std::weak_ptr(stream), on_zip = std::move(on_zip)](const NamedFile& file,
                                                                              std::function<void()> proceed) mutable {
    const auto zip = weak.lock();
    zip->add(file, std::move(proceed));
    if (!on_zip) return;
    const net::Pairs headers{{"Content-Type", "application/zip"},
                             {"Content-Disposition", "attachment; filename=\"views.zip\""}};
    std::exchange(on_zip, nullptr)({200, headers, {}, zip});
  };
  task.finish = [weak = std::weak_ptr(stream), on_outcome = std::move(on_outcome)](Outcome outcome) {
    const auto zip = weak.lock();
    zip->has_begun() ? zip->end(outcome) : on_outcome(std::move(outcome));
  };
  stream->ticket = pool.submit(std::move(task));
  return stream;
}

std::shared_ptr<void> start_render(Pool& pool, Task task, const net::Exchange::Reply& reply) {
  const auto on_outcome = [reply](const Outcome& outcome) { reply(outcome_reply(outcome)); };
  return start_render(pool, std::move(task), on_outcome, reply);
}

}  // namespace farframe
