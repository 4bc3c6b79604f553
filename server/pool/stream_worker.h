#pragma once

#include <map>

#include "server/pool/pool.h"

namespace farframe {

// A stream, as its worker sees it. It may end its assignment in any of these but next_request and open_file.
class StreamHandler {
 public:
  struct Request {
    message::Any message;
    std::shared_ptr<const Descriptor> file;
    std::chrono::steady_clock::duration spent{0};  // On it in earlier turns, if it was interrupted.
  };
  // With `own_request`, the stream's request passed a limit, and would again.
  enum class LossCause { other_stream, unknown, own_request };

  virtual ~StreamHandler() = default;
  // None ends the turn.
  virtual std::optional<Request> next_request(bool is_new_turn) = 0;
  // May throw if the answer makes no sense, which ends the worker.
  virtual void on_answer(Channel::Received answer) = 0;
  virtual Async<OpenedFile> open_file(message::FileRequest request) = 0;
  // It has urgent work, and another stream's request has gone on for this long without giving way.
  virtual void on_held_up(std::chrono::steady_clock::duration time) = 0;
  // The picture that the worker abandoned could be suspended this time.
  virtual void on_room_to_suspend() = 0;
  // The assignment is of no more use.
  virtual void on_worker_lost(const Error& error, LossCause cause) = 0;
};

// Shares one worker process among streams, round robin, with preemption.
//
// A stream with work to do asks for a turn, which is a run of requests, each answered before the next is sent. Input
// and drafts are urgent, since someone is watching; a final picture is not. A request is interrupted once it has kept
// urgent work waiting for its time slice, of at most 150 ms, or a final picture for 500 ms. The worker then suspends
// the picture, to go on in the stream's next turn. It can hold only one so, and abandons a second. Some steps can't be
// interrupted, and the streams that wait for one are told, so that they can move to another worker.
class StreamWorker final : public SupervisedWorker, public std::enable_shared_from_this<StreamWorker> {
 public:
  using Clock = std::chrono::steady_clock;
  using OnGone = std::function<void(const std::shared_ptr<StreamWorker>&)>;

  // Keeps a stream in a worker. None of its functions calls a handler before it returns.
  class Assignment {
   public:
    Assignment(const std::shared_ptr<StreamWorker>& worker, StreamHandler& stream, uint64_t id);
    Assignment(const Assignment&) = delete;
    ~Assignment();

    // Names the stream to the worker.
    uint64_t id() const { return id_; }
    std::shared_ptr<StreamWorker> worker() const { return worker_.lock(); }
    void ask_for_turn(bool is_urgent);
    // Interrupts this stream's request, if the worker is on it.
    void interrupt();

   private:
    std::weak_ptr<StreamWorker> worker_;
    uint64_t id_;
  };

  StreamWorker(EventLoop& loop, Supervisor& supervisor, const PoolConfig& config, OnGone on_gone);

  size_t stream_count() const { return streams_.size(); }
  // One with no streams may still be at work for one that has left.
  bool is_free() const { return streams_.empty() && (!is_busy_ || current_ == 0); }
  bool is_on_long_request() const;
  bool holds_a_picture() const { return suspended_ != 0; }

  std::string assets;  // That its streams show.

 private:
  Status status() const override;
  void on_ready(const message::Ready& /*device*/) override { advance(); }
  void on_message(Channel::Received received) override;
  Async<OpenedFile> open_file(const message::FileRequest& request) override;
  void evict() override;
  void on_exit(const Exit& exit) override;

  StreamHandler* stream(uint64_t id) const;
  void note_progress(const message::StreamUnfinished* unfinished);
  void advance_soon();
  void advance();
  void begin(StreamHandler::Request request);
  bool urgent_work_waits() const { return urgent_.size() > urgent_.count(current_); }
  bool a_final_waits() const;
  void plan_preemption();
  void report_hold_up();
  void interrupt();
  void leave(uint64_t id);

  EventLoop& loop_;
  const PoolConfig& config_;
  OnGone on_gone_;
  std::map<uint64_t, StreamHandler*> streams_;
  std::deque<uint64_t> waiting_;    // For a turn.
  std::set<uint64_t> urgent_;       // Among those.
  std::vector<uint64_t> ended_;     // The worker has yet to hear of these.
  uint64_t current_ = 0;            // Whose turn it is.
  uint64_t suspended_ = 0;          // Whose picture the worker holds half drawn.
  std::deque<uint64_t> abandoned_;  // Whose pictures it could not hold as well.
  Clock::time_point sent_, turn_began_, interrupted_at_;
  Clock::duration slice_{0};  // How long the request may run before it is interrupted for others.
  Timer preemption_timer_;
  bool is_busy_ = false, is_advance_due_ = false, is_interrupted_ = false;
};

}  // namespace farframe
