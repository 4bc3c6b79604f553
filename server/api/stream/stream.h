#pragma once

#include "server/api/stream/stream_journal.h"
#include "server/api/stream/stream_pace.h"
#include "server/net/websocket.h"

namespace farframe {

// One client's live view. It keeps all that must outlast a worker, and decides what its worker does next.
class Stream final : public net::Conversation, StreamHandler {
 public:
  using Clock = std::chrono::steady_clock;
  struct OwnAsset {
    std::string id;
    bool is_scene;  // Or else a model.
  };

  // With an `asset`, it loads that by itself. With a `grant`, the client may only look at it.
  Stream(Service& service, OptionValues options, StreamPace pace, std::optional<OwnAsset> asset,
         std::optional<Grant> grant);

  void begin(net::WebSocket& socket) override;
  bool has_room() const override { return inbox_.has_room(); }
  void receive(std::string_view piece, bool is_text, bool is_last) override;
  void caught_up() override { update(); }
  void wind_down() override;

  bool is_closed() const { return is_closed_; }
  // Since when a signed stream has had nothing from its client and nothing to do. Empty for any other.
  std::optional<Clock::time_point> idle_since() const;
  void make_way();
  // The assets that it has used, of which its scene may name fewer.
  void list_assets(std::set<std::string>& ids) const;
  void on_deleted(const std::set<std::string>& ids);

 private:
  enum class Step { none, replay, input, snapshot, check, draft, final };

  std::optional<Request> next_request(bool is_new_turn) override;
  void on_answer(Channel::Received answer) override;
  Async<OpenedFile> open_file(message::FileRequest request) override;
  void on_held_up(Clock::duration time) override;
  void on_room_to_suspend() override;
  void on_worker_lost(const Error& error, LossCause cause) override;

  Step next_step(size_t messages) const;
  void update();
  void update_when_link_is_free();
  void move_to(std::unique_ptr<StreamWorker::Assignment> worker);
  bool change_worker(bool needs_own);
  Clock::duration time_to_load() const;
  void on_ack(const Json& ack);
  void on_unfinished(Step step, message::StreamUnfinished::State state, Clock::duration spent);
  void on_taken(const message::StreamTaken& taken);
  void on_frame(const message::StreamFrame& frame, const Descriptor& image, bool is_final);
  void on_failure(Step step, const Error& error);
  void settle_after(std::chrono::duration<double> delay);
  void close_when_expired();
  void send_error(const Json& seq, const Error& error);
  void close(net::CloseCode code, const Error& error);

  Service& service_;
  net::WebSocket* socket_ = nullptr;
  StreamInbox inbox_;
  StreamJournal journal_;
  StreamPace pace_;
  OptionValues options_;
  std::optional<OwnAsset> own_asset_;
  bool is_opening_;  // Until a worker has loaded that.
  std::optional<Grant> grant_;
  std::map<std::string, size_t> asset_sizes_;  // Of those that its workers have opened.
  std::vector<std::string> deleted_assets_;    // Among those, until a worker has said whether the scene names them.
  Clock::time_point last_active_ = Clock::now();
  double last_seq_ = -1, changed_seq_ = 0;
  std::string scene_assets_, worker_assets_;

  std::unique_ptr<StreamWorker::Assignment> worker_;
  size_t replayed_ = 0;           // How much of the journal the worker has.
  Step step_ = Step::none;        // What the worker is doing for us.
  Step unfinished_ = Step::none;  // What it was interrupted in.
  Clock::duration spent_{0};      // On that.
  Clock::time_point asked_;       // For the step.
  size_t turn_messages_ = 0;
  bool is_turn_over_ = true;

  bool owes_draft_ = false, owes_final_ = false, is_settled_ = false, is_closed_ = false;
  int deaths_ = 0, changes_of_worker_ = 0;  // Since the last frame.
  Timer settle_timer_, expiry_timer_, pace_timer_;
};

}  // namespace farframe
