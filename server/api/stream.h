#pragma once

#include "server/api/stream_journal.h"
#include "server/api/stream_pace.h"
#include "server/net/websocket.h"

namespace farframe {

// One client's live view. It keeps all that must outlast a worker, and decides what its worker does next.
class Stream final : public net::Conversation, StreamWorkers::Guest {
 public:
  // With the text of a `scene`, it loads that by itself. With a `grant`, the client may only look at it.
  Stream(Service& service, OptionValues options, StreamPace pace, std::optional<Bytes> scene,
         std::optional<Grant> grant);
  ~Stream() override;

  void begin(net::WebSocket& socket) override;
  bool has_room() const override { return inbox_.has_room(); }
  void receive(std::string_view piece, bool is_text, bool is_last) override;
  void caught_up() override { update(); }
  void wind_down() override;

 private:
  enum class Step { none, replay, input, snapshot, draft, final };

  std::optional<StreamWorkers::Request> next_request(bool is_new_turn) override;
  void on_answer(Channel::Received answer) override;
  OpenedFile open_file(const message::FileRequest& request) override;
  void on_worker_lost(const Error& error, StreamWorkers::Blame blame) override;

  Step next_step(size_t messages) const;
  void update();
  void on_ack(const Json& ack);
  void on_taken(const message::StreamTaken& taken);
  void on_frame(const message::StreamFrame& frame, const Descriptor& image, bool is_final);
  void on_failure(Step step, const Error& error);
  void settle_after(std::chrono::duration<double> delay);
  void close_when_expired();
  void send_error(const Json& seq, const Error& error);
  void close(net::CloseCode code, const Error& error);

  Service& service_;
  std::shared_ptr<int> place_;
  net::WebSocket* socket_ = nullptr;
  StreamInbox inbox_;
  StreamJournal journal_;
  StreamPace pace_;
  OptionValues options_;
  std::optional<Bytes> own_scene_;  // Until a worker has taken it.
  std::optional<Grant> grant_;
  double last_seq_ = -1, changed_seq_ = 0;
  std::string scene_assets_, seat_assets_;

  std::unique_ptr<StreamWorkers::Seat> seat_;
  size_t replayed_ = 0;     // How much of the journal the worker has.
  Step step_ = Step::none;  // What the worker is doing for us.
  size_t turn_messages_ = 0;
  bool is_turn_over_ = false;

  bool owes_draft_ = false, owes_final_ = false, is_settled_ = false, is_closed_ = false;
  int finals_put_off_ = 0, deaths_ = 0;
  Timer settle_timer_, expiry_timer_;
};

}  // namespace farframe
