#include <chrono>

#include "protocol/json/json.h"
#include "protocol/problem.h"
#include "protocol/schema/schema.h"
#include "server/api/monitoring/log_writer.h"
#include "server/api/monitoring/metrics.h"
#include "server/api/monitoring/recorders.h"

namespace farframe {
namespace {

using Clock = std::chrono::steady_clock;

// A worker words most messages, so one may be anything.
std::string_view error_code_in(std::string_view message) {
  constexpr std::string_view lead = R"("code":")";
  if (!message.starts_with(R"({"type":"error")")) return {};
  const size_t start = message.find(lead);
  const std::string_view rest = start == std::string_view::npos ? "" : message.substr(start + lead.size());
  for (const std::string_view name : error_code_names()) {
    if (name == rest.substr(0, rest.find('"'))) return name;
  }
  return code_name(ErrorCode::render_failed);
}

// Stands between a stream and its socket.
class StreamRecord final : public net::Conversation, net::WebSocket {
 public:
  StreamRecord(std::shared_ptr<Conversation> stream, std::string id) : id_(std::move(id)), stream_(std::move(stream)) {
    metrics_.open_streams.Increment();
  }

  ~StreamRecord() override {
    const char* cause = !socket_                                        ? "bad_handshake"
                        : !close_code_                                  ? "client"
                        : close_code_ == net::CloseCode::internal_error ? "failure"
                                                                        : "server";
    metrics_.open_streams.Decrement();
    metrics_.streams.Add({{"cause", cause}}).Increment();
    LogLine line(close_code_ == net::CloseCode::internal_error ? LogLevel::error : LogLevel::info);
    line.text("event", "stream").text("id", id_).text("cause", cause).text("reason", reason_);
    line.milliseconds("ms", std::chrono::duration<double, std::milli>(Clock::now() - start_).count());
    line.count("messages", messages_).count("drafts", drafts_).count("finals", finals_).count("errors", errors_);
    line.text("last_error", last_error_).count("bytes_in", bytes_in_).count("bytes_out", bytes_out_).write();
  }

 private:
  void begin(WebSocket& socket) override {
    socket_ = &socket;
    stream_->begin(*this);
  }
  bool has_room() const override { return stream_->has_room(); }
  void caught_up() override { stream_->caught_up(); }
  void wind_down() override { stream_->wind_down(); }

  void receive(std::string_view piece, bool is_text, bool is_last) override {
    messages_ += is_last;
    bytes_in_ += piece.size();
    received_.Increment(static_cast<double>(piece.size()));
    stream_->receive(piece, is_text, is_last);
  }

  void resume() override { socket_->resume(); }
  bool is_keeping_up() const override { return socket_->is_keeping_up(); }
  double round_trip() const override { return socket_->round_trip(); }

  void send_text(std::string text) override {
    note_sent(text.size());
    if (const std::string_view code = error_code_in(text); !code.empty()) {
      ++errors_;
      last_error_ = code;
      metrics_.stream_errors.Add({{"code", std::string(code)}}).Increment();
    }
    socket_->send_text(std::move(text));
  }

  void send_binary(std::string head, net::Chunk body) override {
    note_sent(head.size() + body.bytes.size());
    const Json frame = Json::parse(std::string_view(head).substr(sizeof(uint32_t)));
    socket_->send_binary(std::move(head), std::move(body));
    const bool is_final = *frame.find("final")->boolean();
    ++(is_final ? finals_ : drafts_);
    const prometheus::Labels kind{{"kind", is_final ? "final" : "draft"}};
    metrics_.frames.Add(kind).Increment();
    if (const double* time = frame.find("render_ms")->number()) Metrics::observe(metrics_.frame_times, kind, *time);
  }

  void close(net::CloseCode code, std::string_view reason) override {
    close_code_ = code;
    reason_ = reason;
    socket_->close(code, reason);
  }

  void note_sent(size_t count) {
    bytes_out_ += count;
    sent_.Increment(static_cast<double>(count));
  }

  Metrics& metrics_ = Metrics::instance();
  prometheus::Counter& received_ = metrics_.received_bytes.Add({{"route", "/v1/stream"}});
  prometheus::Counter& sent_ = metrics_.sent_bytes.Add({{"route", "/v1/stream"}});
  std::string id_, reason_;
  std::string_view last_error_;
  Clock::time_point start_ = Clock::now();
  uint64_t messages_ = 0, drafts_ = 0, finals_ = 0, errors_ = 0, bytes_in_ = 0, bytes_out_ = 0;
  std::optional<net::CloseCode> close_code_;
  WebSocket* socket_ = nullptr;
  std::shared_ptr<Conversation> stream_;  // Last, since it may use the rest until it has gone.
};

}  // namespace

std::shared_ptr<net::Conversation> record_stream(std::shared_ptr<net::Conversation> stream, std::string id) {
  return std::make_shared<StreamRecord>(std::move(stream), std::move(id));
}

}  // namespace farframe
