#include "server/api/gzip_body.h"

#include <isa-l/igzip_lib.h>

#include "base/text.h"
#include "server/api/uploads.h"

namespace farframe {
namespace {

class GzipReader : public net::BodyReader {
 public:
  GzipReader(net::BodyReader& source, EventLoop& loop, size_t largest_body)
      : source_(source), loop_(loop), largest_body_(largest_body) {
    check_body_size(source.length().value_or(0), largest_body);
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP;
  }

  std::optional<uint64_t> length() const override { return std::nullopt; }
  bool is_done() const override { return !has_work_ && source_.is_done(); }

  Async<size_t> read(std::span<char> space) override {
    if (has_work_) {
      // A few bytes can unpack to a thousand times as many, so other clients get a turn after each stretch.
      co_await sleep_for(loop_, std::chrono::seconds(0));
    } else {
      const size_t count = co_await source_.read(packed_);
      check_body_size(packed_size_ += count, largest_body_);
      state_.next_in = reinterpret_cast<uint8_t*>(packed_.data());
      state_.avail_in = static_cast<uint32_t>(count);
      has_work_ = count > 0;
    }
    const size_t made = has_work_ ? unpack_stretch(space) : 0;
    if (is_done() && packed_size_ > 0 && !is_whole())
      throw Error(ErrorCode::bad_request, "the gzipped body is cut short");
    co_return made;
  }

 private:
  bool is_whole() const { return state_.block_state == ISAL_BLOCK_FINISH; }

  size_t unpack_stretch(std::span<char> space) {
    constexpr size_t longest_stretch = 1 << 20;
    // One gzip file may follow another.
    if (is_whole()) isal_inflate_reset(&state_);
    const size_t room = std::min(space.size(), longest_stretch);
    state_.next_out = reinterpret_cast<uint8_t*>(space.data());
    state_.avail_out = static_cast<uint32_t>(room);
    if (isal_inflate(&state_) != ISAL_DECOMP_OK)
      throw Error(ErrorCode::bad_request, "the Content-Encoding is gzip, but the body is damaged or is not gzipped");
    has_work_ = state_.avail_in > 0 || (state_.avail_out == 0 && !is_whole());
    return room - state_.avail_out;
  }

  net::BodyReader& source_;
  EventLoop& loop_;
  size_t largest_body_, packed_size_ = 0;
  std::array<char, 64 << 10> packed_;
  inflate_state state_;
  bool has_work_ = false;  // Some of what has arrived is still to be unpacked.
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

std::unique_ptr<net::BodyReader> gzip_reader(net::BodyReader& source, EventLoop& loop, size_t largest_body) {
  return std::make_unique<GzipReader>(source, loop, largest_body);
}

}  // namespace farframe
