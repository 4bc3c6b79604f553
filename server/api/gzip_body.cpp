#include "server/api/gzip_body.h"

#include <isa-l/igzip_lib.h>

#include "base/text.h"
#include "protocol/problem.h"
#include "server/api/replies.h"
#include "server/api/uploads.h"

namespace farframe {
namespace {

class GzipBody : public net::Exchange {
 public:
  GzipBody(std::unique_ptr<net::Exchange> inner, EventLoop& loop, size_t largest_body)
      : inner_(std::move(inner)), largest_body_(largest_body), next_turn_(loop) {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP;
  }

  bool wants_body() const override { return true; }
  bool has_room() const override { return !has_work_; }
  void wait_for_room(std::function<void()> resume) override { after_work_ = std::move(resume); }

  std::span<char> body_space() override {
    if (failure_) throw Error(*failure_);
    return packed_;
  }

  void body_arrived(size_t count) override {
    if (count == 0) return;
    check_body_size(packed_size_ += count, largest_body_);
    state_.next_in = reinterpret_cast<uint8_t*>(packed_.data());
    state_.avail_in = static_cast<uint32_t>(count);
    has_work_ = true;
    take_turn();
  }

  void respond(Reply reply) override {
    after_work_ = [this, reply] {
      try {
        if (failure_) throw Error(*failure_);
        if (packed_size_ > 0 && !is_whole()) throw Error(ErrorCode::bad_request, "the gzipped body is cut short");
        inner_->respond(reply);
      } catch (const std::exception&) {
        reply(error_reply(current_error()));
      }
    };
    if (!has_work_) std::exchange(after_work_, nullptr)();
  }

 private:
  bool is_whole() const { return state_.block_state == ISAL_BLOCK_FINISH; }

  // A few bytes can unpack to a thousand times as many, so other clients get a turn after each stretch.
  void take_turn() {
    try {
      if (inner_->has_room()) unpack_stretch();
    } catch (const std::exception&) {
      failure_ = current_error();
      has_work_ = false;
    }
    if (!has_work_) {
      if (const auto resume = std::exchange(after_work_, nullptr)) resume();
    } else if (inner_->has_room()) {
      next_turn_.after({}, [this] { take_turn(); });
    } else {
      inner_->wait_for_room([this] { take_turn(); });
    }
  }

  void unpack_stretch() {
    constexpr size_t longest_stretch = 1 << 20;
    // One gzip file may follow another.
    if (is_whole()) isal_inflate_reset(&state_);
    const std::span<char> space = inner_->body_space();
    const size_t room = std::min(space.size(), longest_stretch);
    state_.next_out = reinterpret_cast<uint8_t*>(space.data());
    state_.avail_out = static_cast<uint32_t>(room);
    if (isal_inflate(&state_) != ISAL_DECOMP_OK)
      throw Error(ErrorCode::bad_request, "the Content-Encoding is gzip, but the body is damaged or is not gzipped");
    has_work_ = state_.avail_in > 0 || (state_.avail_out == 0 && !is_whole());
    inner_->body_arrived(room - state_.avail_out);
  }

  std::unique_ptr<net::Exchange> inner_;
  size_t largest_body_, packed_size_ = 0;
  std::array<char, 64 << 10> packed_;
  inflate_state state_;
  bool has_work_ = false;  // Some of what has arrived is still to be unpacked.
  std::optional<Error> failure_;
  std::function<void()> after_work_;
  Timer next_turn_;
};

}  // namespace

bool has_gzip_body(const net::Request& request) {
  std::string coding;
  for (const auto& [name, value] : request.headers) {
    if (name != "content-encoding" || trim(value).empty() || equal_ignoring_case(trim(value), "identity")) continue;
    coding += (coding.empty() ? "" : ", ") + lower_case(trim(value));
  }
  if (coding.empty() || coding == "gzip" || coding == "x-gzip") return !coding.empty();
  throw Error(ErrorCode::unknown_format, "the Content-Encoding is {}; send the body as it is, or as gzip",
              quote(coding));
}

std::unique_ptr<net::Exchange> with_gzip_body(std::unique_ptr<net::Exchange> exchange, EventLoop& loop,
                                              size_t largest_body) {
  if (!exchange->wants_body()) return exchange;
  return std::make_unique<GzipBody>(std::move(exchange), loop, largest_body);
}

}  // namespace farframe
