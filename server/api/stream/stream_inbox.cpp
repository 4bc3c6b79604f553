#include "server/api/stream/stream_inbox.h"

#include <algorithm>
#include <set>

#include "protocol/problem.h"
#include "protocol/stream/client_messages.h"
#include "server/api/asset_tasks.h"

namespace farframe {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// Longer text goes to the worker as a file, and only a guard parses it on the network thread.
constexpr size_t longest_short_text = 16 << 10;

Json parse_or_null(std::string_view text) {
  try {
    return Json::parse(text);
  } catch (const Error&) {
    return {};
  }
}

std::string assets_of(std::string_view scene) {
  const std::vector<std::string> named = assets_named_in({}, scene);
  std::string ids;
  for (const std::string& id : std::set(named.begin(), named.end())) ids += id;
  return ids;
}

}  // namespace

StreamInbox::StreamInbox(Service& service, Listener listener)
    : service_(service), listener_(std::move(listener)), rate_timer_(service.loop) {}

bool StreamInbox::has_room() const {
  constexpr size_t most_messages = 1024, most_bytes = 4 << 20;
  return !is_held_back_ && messages_.size() < most_messages && bytes_ < most_bytes;
}

bool StreamInbox::add(std::string_view piece, bool is_text, bool is_last) {
  try {
    if (!partial_.refusal) append(piece, is_text);
  } catch (const std::exception&) {
    partial_ = {.refusal = current_error()};
    long_text_.reset();
  }
  if (!is_last) return false;
  count_against_rate();
  return finish();
}

void StreamInbox::append(std::string_view piece, bool is_text) {
  if (!is_text) throw Error(ErrorCode::bad_request, "this message is binary; send JSON as a text message");
  partial_.size += piece.size();
  if (partial_.size > service_.config.largest_message) {
    throw Error(ErrorCode::too_large,
                "the message is larger than the limit of {} bytes, which the server's --max-message sets; store large "
                "models with POST /v1/assets and name them by id",
                service_.config.largest_message);
  }
  if (guard_ && partial_.size > guard_->longest_message())
    throw Error(ErrorCode::too_large, "a signed stream's message may be up to {} bytes", guard_->longest_message());
  partial_.text += piece;
  if (partial_.size <= longest_short_text) return;
  if (!long_text_) long_text_ = service_.uploads.begin_lasting();
  for (std::string_view rest = partial_.text; !rest.empty();) {
    const std::span<char> space = long_text_->space();
    const size_t count = rest.copy(space.data(), space.size());
    long_text_->arrived(count);
    rest.remove_prefix(count);
  }
  partial_.text.clear();
}

bool StreamInbox::finish() {
  StreamMessage message = std::exchange(partial_, {});
  const auto body = std::exchange(long_text_, std::nullopt);
  if (body) message.file = body->file();
  if (body && !guard_) {
    if (body->view().substr(0, 64).find("\"scene\"") != std::string_view::npos)
      message.assets = assets_of(body->view());
  } else {
    const Json json = parse_or_null(body ? body->view() : message.text);
    const std::string_view type = stream::type_of(json);
    if (type == "ack") {
      listener_.on_ack(json);
      return false;
    }
    message.seq = stream::seq_of(json);
    message.is_pick = type == "pick";
    if (type == "scene") message.assets = assets_of(message.text);
    if (guard_ && !message.refusal) {
      // Each of these is answered at once, so unlike other messages they don't merge.
      if (json.find("report") || type == "fit" || type == "pick") paid_until_ += 50ms;
      try {
        if (auto rewritten = guard_->admit(json)) {
          message.text = std::move(*rewritten);
          message.file.reset();
        }
      } catch (const Error& error) {
        message.refusal = error;
      }
    }
  }
  bytes_ += message.size;
  messages_.push_back(std::move(message));
  return true;
}

StreamMessage StreamInbox::pop() {
  StreamMessage message = std::move(messages_.front());
  messages_.pop_front();
  bytes_ -= message.size;
  listener_.on_room();
  return message;
}

void StreamInbox::note_frame() {
  paid_until_ -= Clock::duration(2s) / service_.config.message_rate;
}

// Dropping a change would leave the client with another scene than it thinks, so one that is too fast is read slowly.
void StreamInbox::count_against_rate() {
  constexpr auto burst = 5s;
  const size_t rate = service_.config.message_rate;
  const Clock::time_point now = Clock::now();
  paid_until_ = std::max(paid_until_, now) + Clock::duration(1s) / rate;
  if (paid_until_ <= now + burst) return;
  if (now - std::exchange(last_too_fast_, now) > burst) {
    listener_.on_too_fast({ErrorCode::busy,
                           "messages are coming faster than the limit of {} a second; none is lost, but they will wait",
                           rate});
  }
  is_held_back_ = true;
  rate_timer_.after(paid_until_ - burst - now, [this] {
    is_held_back_ = false;
    listener_.on_room();
  });
}

}  // namespace farframe
