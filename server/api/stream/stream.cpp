#include "server/api/stream/stream.h"

#include <cmath>

#include "protocol/stream/client_messages.h"
#include "protocol/stream/server_messages.h"
#include "server/api/access/secrets.h"
#include "server/api/asset_tasks.h"
#include "server/api/replies.h"

namespace farframe {
namespace {

using namespace std::chrono_literals;
using Effect = message::StreamTaken::Effect;

constexpr net::CloseCode policy_violation{1008}, try_again_later{1013};

double now_in_milliseconds() {
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

stream::NewScene scene_of(const Stream::OwnAsset& asset) {
  if (asset.is_scene) return {.asset = asset.id};
  const Json node = Json::Object{{"model", asset.id}, {"up", "auto"}};
  return {Json::Object{{"nodes", Json::Array{node}}}};
}

}  // namespace

Stream::Stream(Service& service, OptionValues options, StreamPace pace, std::optional<OwnAsset> asset,
               std::optional<Grant> grant)
    : service_(service),
      inbox_(service, {[this](const Json& ack) { on_ack(ack); }, [this](const Error& error) { send_error({}, error); },
                       [this] { socket_->resume(); }}),
      pace_(std::move(pace)),
      options_(std::move(options)),
      own_asset_(std::move(asset)),
      is_opening_(own_asset_.has_value()),
      grant_(grant),
      settle_timer_(service.loop),
      expiry_timer_(service.loop),
      pace_timer_(service.loop) {}

void Stream::begin(net::WebSocket& socket) {
  socket_ = &socket;
  if (own_asset_) inbox_.add(stream::scene_message(scene_of(*own_asset_)), true, true);
  if (grant_) inbox_.guard_with(StreamGuard(*grant_, options_));
  if (grant_ && grant_->expires) close_when_expired();
  update();
}

void Stream::receive(std::string_view piece, bool is_text, bool is_last) {
  if (!inbox_.add(piece, is_text, is_last)) return;
  last_active_ = Clock::now();
  if (step_ == Step::final) worker_->interrupt();
  update();
}

void Stream::wind_down() {
  close(net::CloseCode::going_away, {ErrorCode::unavailable, "the server is stopping"});
}

std::optional<Stream::Clock::time_point> Stream::idle_since() const {
  const bool is_at_work = step_ != Step::none || next_step(inbox_.size()) != Step::none;
  return grant_ && !is_at_work ? std::optional(last_active_) : std::nullopt;
}

void Stream::make_way() {
  close(try_again_later, {ErrorCode::busy, "this stream was idle, and another viewer needs its place"});
}

void Stream::list_assets(std::set<std::string>& ids) const {
  if (own_asset_) ids.insert(own_asset_->id);
  for (const auto& [id, size] : asset_sizes_) ids.insert(id);
}

void Stream::on_deleted(const std::set<std::string>& ids) {
  const auto light = options_.find("environment");
  for (const std::string& id : ids) {
    if ((own_asset_ && id == own_asset_->id) ||
        (light != options_.end() && id == light->second && asset_sizes_.contains(id)))
      return close(policy_violation, stream::deleted_asset(id));
    // The list must stay as it was sent, and the rest are reported again.
    if (step_ != Step::check && deleted_assets_.size() < message::most_assets && asset_sizes_.erase(id) > 0)
      deleted_assets_.push_back(id);
  }
  if (deleted_assets_.empty()) return;
  if (step_ == Step::draft || step_ == Step::final) worker_->interrupt();
  update();
}

Stream::Step Stream::next_step(size_t messages) const {
  // Messages that wait may take the asset out of the scene.
  if (!deleted_assets_.empty() && (messages == 0 || unfinished_ == Step::draft)) return Step::check;
  if (unfinished_ == Step::draft) return Step::draft;
  if (journal_.is_too_long(owes_final_ || messages > 0)) return Step::snapshot;
  if (messages > 0) return Step::input;
  if (pace_.wait(now_in_milliseconds()) > 0 || !socket_ || !socket_->is_keeping_up()) return Step::none;
  return owes_draft_ ? Step::draft : owes_final_ && is_settled_ ? Step::final : Step::none;
}

// Gets a worker's attention, if there is anything for it to do.
void Stream::update() {
  if (is_closed_) return;
  while (inbox_.size() > 0 && inbox_.front().refusal) on_failure(Step::input, Error(*inbox_.front().refusal));
  if (is_closed_) return;
  if (step_ != Step::none) {
    if (inbox_.size() > 0) worker_->ask_for_turn(true);
    return;
  }
  const Step next = next_step(inbox_.size());
  if (next == Step::none) return update_when_link_is_free();
  const std::string assets = next == Step::input ? inbox_.front().assets.value_or(scene_assets_) : scene_assets_;
  if (!worker_ || assets != worker_assets_) {
    // The worker that we leave may then be free for us.
    worker_.reset();
    worker_assets_ = assets;
    move_to(service_.stream_workers.assign(*this, assets));
  }
  worker_->ask_for_turn(next != Step::final);
}

void Stream::update_when_link_is_free() {
  if (!(owes_draft_ || (owes_final_ && is_settled_)) || !socket_ || !socket_->is_keeping_up()) return;
  const double wait = pace_.wait(now_in_milliseconds());
  if (std::isfinite(wait)) pace_timer_.after(1ms * wait, [this] { update(); });
}

void Stream::move_to(std::unique_ptr<StreamWorker::Assignment> worker) {
  worker_ = std::move(worker);
  replayed_ = 0;
  unfinished_ = Step::none;
}

bool Stream::change_worker(bool needs_own) {
  auto worker = service_.stream_workers.reassign(*this, *worker_, worker_assets_, needs_own);
  if (!worker) return false;
  move_to(std::move(worker));
  ++changes_of_worker_;
  return true;
}

// A guess at what it costs to start afresh in another worker.
Stream::Clock::duration Stream::time_to_load() const {
  constexpr auto time_for_a_byte = 10ns;
  size_t bytes = journal_.size() > 0 ? journal_[0].size : 0;
  for (const auto& [id, size] : asset_sizes_) bytes += size;
  return 200ms + static_cast<int64_t>(bytes) * time_for_a_byte;
}

// It leaves once it has waited for as long as leaving costs. Each further time it waits twice as long, since on a
// machine that is simply overloaded, no worker is quicker.
void Stream::on_held_up(Clock::duration time) {
  if (time >= time_to_load() * (1 << std::min(changes_of_worker_, 10)) && change_worker(false)) update();
}

void Stream::on_room_to_suspend() {
  if (!is_settled_ && unfinished_ == Step::final) settle_after(0s);
}

// A turn takes the messages that were waiting when it began, and ends with a frame that shows them all.
std::optional<StreamHandler::Request> Stream::next_request(bool is_new_turn) {
  // A turn that was cut short goes on where it was, or a flood of messages would never come to a frame.
  if (is_new_turn && (is_turn_over_ || (turn_messages_ == 0 && next_step(0) != Step::draft))) {
    turn_messages_ = inbox_.size();
    is_turn_over_ = false;
  }
  Step next = is_turn_over_ ? Step::none : next_step(turn_messages_);
  if (next == Step::none || (next == Step::final && inbox_.size() > 0)) return std::nullopt;
  if (replayed_ < journal_.size()) next = Step::replay;
  step_ = next;
  asked_ = Clock::now();
  const Clock::duration spent = next == unfinished_ ? spent_ : 0s;
  if (next == Step::snapshot) return {{message::StreamSnapshot{worker_->id()}}};
  if (next == Step::check) return {{message::StreamCheck{worker_->id(), deleted_assets_}}};
  if (next == Step::input || next == Step::replay) {
    const StreamMessage& input = next == Step::replay ? journal_[replayed_] : inbox_.front();
    return {{message::StreamInput{worker_->id(), options_, last_seq_, next == Step::replay, input.text, input.size,
                                  service_.stream_workers.ready_budget(), input.is_pick, inbox_.size() > 1},
             input.file, spent}};
  }
  is_turn_over_ = true;
  message::StreamDraw draw = pace_.plan_draft();
  draw.stream = worker_->id();
  draw.is_final = next == Step::final;
  return {{draw, nullptr, spent}};
}

void Stream::on_answer(Channel::Received answer) {
  const Step step = std::exchange(step_, Step::none);
  const Clock::duration spent = Clock::now() - asked_ + (step == unfinished_ ? spent_ : 0s);
  if (step == unfinished_) unfinished_ = Step::none;
  if (const auto* failed = std::get_if<message::Failed>(&answer.message)) {
    on_failure(step, failed->error);
  } else if (const auto* unfinished = std::get_if<message::StreamUnfinished>(&answer.message)) {
    on_unfinished(step, unfinished->state, spent);
  } else if (step == Step::check) {
    deleted_assets_.clear();
  } else if (step == Step::replay) {
    ++replayed_;
  } else if (step == Step::input) {
    on_taken(std::get<message::StreamTaken>(answer.message));
  } else if (step == Step::snapshot) {
    const size_t size = file_size(answer.file.get());
    try {
      journal_.add({.file = service_.uploads.adopt(std::move(answer.file)), .size = size}, Effect::scene);
    } catch (const Error& error) {
      return on_failure(step, error);
    }
    replayed_ = journal_.size();
  } else {
    auto& frame = std::get<message::StreamFrame>(answer.message);
    if (grant_) frame.warnings = {};
    on_frame(frame, answer.file, step == Step::final);
  }
  update();
}

Async<OpenedFile> Stream::open_file(message::FileRequest request) {
  const FileOpener open = asset_opener(service_.store);
  OpenedFile opened = co_await open(request);
  asset_sizes_[request.source] = file_size(opened.file.get());
  co_return opened;
}

void Stream::on_worker_lost(const Error& error, LossCause cause) {
  constexpr int most_deaths = 3;
  const Step step = std::exchange(step_, Step::none);
  move_to(nullptr);
  if (cause == LossCause::own_request && step != Step::none) {
    on_failure(step, error);
  } else if (cause != LossCause::other_stream && ++deaths_ == most_deaths) {
    close(net::CloseCode::internal_error,
          {ErrorCode::render_failed, "the stream lost its worker {} times in a row: {}", most_deaths, error.what()});
  }
  update();
}

void Stream::on_ack(const Json& ack) {
  try {
    const auto [frame, wants_key_frame] = stream::read_ack(ack, pace_.last_frame());
    pace_.note_ack(frame, now_in_milliseconds(), socket_->round_trip());
    if (wants_key_frame) pace_.restart_video();
  } catch (const Error& error) {
    send_error({}, error);
  }
  update();
}

void Stream::on_unfinished(Step step, message::StreamUnfinished::State state, Clock::duration spent) {
  using State = message::StreamUnfinished::State;
  unfinished_ = step;
  spent_ = state == State::abandoned ? 0s : spent;
  const bool is_for_others = step == Step::draft || inbox_.size() == 0;
  if (state == State::loading || !is_for_others || !deleted_assets_.empty()) return;
  // A costly picture is better off in a worker of its own, unless much of it would be lost.
  const bool is_worth_leaving = state == State::abandoned || (spent >= time_to_load() && spent < 2s + time_to_load());
  if (is_worth_leaving && changes_of_worker_ == 0 && change_worker(true)) return;
  if (state == State::abandoned) settle_after(1s);
}

void Stream::on_taken(const message::StreamTaken& taken) {
  StreamMessage input = inbox_.pop();
  --turn_messages_;
  if (taken.effect == Effect::none) deaths_ = 0;
  if (!taken.reply.empty()) socket_->send_text(grant_ ? StreamGuard::censor(taken.reply) : taken.reply);
  if (std::exchange(is_opening_, false) && taken.effect == Effect::refused)
    close(net::CloseCode::internal_error, {ErrorCode::invalid_model, "this asset can't be shown with these options"});
  if (taken.effect == Effect::refused) return;
  last_seq_ = taken.seq;
  options_ = taken.options;
  if (taken.effect == Effect::scene) scene_assets_ = worker_assets_;
  journal_.add(std::move(input), taken.effect);
  if (!taken.pinned.empty()) journal_.add({.text = taken.pinned, .size = taken.pinned.size()}, Effect::camera);
  replayed_ = journal_.size();
  if (taken.effect == Effect::none || journal_.size() == 0) return;
  changed_seq_ = taken.seq;
  owes_draft_ = owes_final_ = true;
  is_settled_ = false;
  unfinished_ = Step::none;
  settle_timer_.cancel();
}

void Stream::on_frame(const message::StreamFrame& frame, const Descriptor& image, bool is_final) {
  // Longer than the gaps in a drag or between a held key's repeats.
  constexpr auto pause = 120ms;
  net::Chunk bytes = to_chunk(map_sealed(image));
  const uint32_t number = pace_.note_sent(frame, bytes.bytes.size(), is_final, now_in_milliseconds());
  socket_->send_binary(stream::frame_head(number, changed_seq_, is_final, frame), std::move(bytes));
  inbox_.note_frame();
  deaths_ = changes_of_worker_ = 0;
  last_active_ = Clock::now();
  owes_draft_ = false;
  owes_final_ = !is_final;
  // A client may wait for this frame before it sends its next change.
  if (!is_final) settle_after(pause + 1ms * std::min(socket_->round_trip(), 300.0));
}

void Stream::on_failure(Step step, const Error& error) {
  if (step == Step::input) {
    turn_messages_ -= std::min<size_t>(turn_messages_, 1);
    const Json seq = inbox_.pop().seq;
    is_opening_ ? close(net::CloseCode::internal_error, error) : send_error(seq, error);
  } else if (step == Step::check && error.code() == ErrorCode::not_found) {
    close(policy_violation, error);
  } else if (step == Step::draft || step == Step::final) {
    owes_draft_ = owes_final_ = false;
    pace_.restart_video();
    send_error(changed_seq_, error);
  } else {
    close(net::CloseCode::internal_error, {error.code(), "the stream's scene can't be kept: {}", error.what()});
  }
}

void Stream::settle_after(std::chrono::duration<double> delay) {
  is_settled_ = false;
  settle_timer_.after(delay, [this] {
    is_settled_ = true;
    update();
  });
}

void Stream::close_when_expired() {
  const std::chrono::seconds left(*grant_->expires - unix_now());
  if (left <= 0s) return close(policy_violation, {ErrorCode::forbidden, "this link has expired"});
  expiry_timer_.after(std::min<std::chrono::seconds>(left, 1h), [this] { close_when_expired(); });
}

void Stream::send_error(const Json& seq, const Error& error) {
  socket_->send_text(stream::error_message(seq, error));
}

void Stream::close(net::CloseCode code, const Error& error) {
  if (!socket_ || std::exchange(is_closed_, true)) return;
  step_ = Step::none;
  worker_.reset();
  send_error({}, error);
  socket_->close(code, code == net::CloseCode::internal_error ? "the stream's worker failed" : error.what());
}

}  // namespace farframe
