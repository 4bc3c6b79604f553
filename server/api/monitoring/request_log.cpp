#include <algorithm>
#include <chrono>
#include <random>

#include "base/error.h"
#include "base/text.h"
#include "protocol/json/json.h"
#include "protocol/options.h"
#include "server/api/access/signed_url.h"
#include "server/api/monitoring/log_writer.h"
#include "server/api/monitoring/metrics.h"
#include "server/api/monitoring/recorders.h"

namespace farframe {
namespace {

using Clock = std::chrono::steady_clock;
using Stages = std::vector<std::pair<std::string, double>>;

// As nginx has it, for a request that got no answer.
constexpr int client_gone = 499;

double milliseconds(Clock::duration span) {
  return std::chrono::duration<double, std::milli>(span).count();
}

std::string id_for(const net::Request& request) {
  constexpr size_t longest = 128;
  const auto is_sane = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("-_.:=+/@").find(static_cast<char>(c)) != std::string_view::npos;
  };
  const std::string* given = request.header("x-request-id");
  if (given && !given->empty() && given->size() <= longest && std::ranges::all_of(*given, is_sane)) return *given;
  static std::mt19937_64 random = [] {
    std::random_device entropy;
    std::seed_seq seed{entropy(), entropy(), entropy(), entropy()};
    return std::mt19937_64(seed);
  }();
  return fmt::format("{:016x}", random());
}

// Any other parameter may be a secret, or a misspelt one.
std::string picture_options(const net::Request& request) {
  constexpr size_t longest_value = 64;
  std::string text;
  for (const auto& [name, value] : request.query) {
    if (std::ranges::find(all_options(), name, &Option::name) == all_options().end()) continue;
    text += fmt::format("{}{}={}", text.empty() ? "" : "&", name, without_stray_query(value).substr(0, longest_value));
  }
  return text;
}

std::string method_label(const std::string& method) {
  constexpr std::string_view known[] = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"};
  return std::ranges::find(known, method) != std::end(known) ? method : "other";
}

std::string route_label(std::string_view route) {
  std::string label(route);
  if (const size_t star = label.find('*'); star != std::string::npos) label.replace(star, 1, "{id}");
  return label;
}

std::string_view header_of(const net::Response& response, std::string_view name) {
  const auto found = std::ranges::find(response.headers, name, &net::Pairs::value_type::first);
  return found == response.headers.end() ? std::string_view() : found->second;
}

// A worker words these, so only known names are taken.
Stages read_stages(std::string_view server_timing) {
  Stages stages;
  for (const std::string stage : {"queue", "load", "frame", "draw", "encode"}) {
    const std::string lead = stage + ";dur=";
    const size_t start = server_timing.find(lead);
    if (start == std::string_view::npos) continue;
    const std::string_view rest = server_timing.substr(start + lead.size());
    stages.emplace_back(stage, std::max(0.0, parse_number(rest.substr(0, rest.find(','))).value_or(0)));
  }
  return stages;
}

class RequestRecord final : public net::RequestObserver {
 public:
  RequestRecord(const net::Request& request, std::string_view route, std::string client)
      : id_(id_for(request)),
        method_(request.method),
        route_(route_label(route)),
        path_(without_stray_query(request.path)),
        options_(picture_options(request)),
        client_(std::move(client)) {
    if (const std::string* hops = request.header("x-forwarded-for")) forwarded_for_ = *hops;
    metrics_.requests_in_flight.Increment();
  }

  ~RequestRecord() override {
    const Clock::time_point end = Clock::now();
    if (!replied_) metrics_.upload_bytes.Decrement(static_cast<double>(bytes_in_));
    if (!is_complete_ && code_.empty()) code_ = replied_ ? "cut_short" : "client_gone";
    if (body_end_) stages_.emplace(stages_.begin(), "receive", milliseconds(*body_end_ - start_));
    if (replied_) stages_.emplace_back("send", milliseconds(end - *replied_));
    count(milliseconds(end - start_));
    log(milliseconds(end - start_));
  }

  void received(size_t count) override {
    bytes_in_ += count;
    body_end_ = Clock::now();
    metrics_.upload_bytes.Increment(static_cast<double>(count));
  }

  void replying(net::Response& response) override {
    replied_ = Clock::now();
    metrics_.upload_bytes.Decrement(static_cast<double>(bytes_in_));
    status_ = response.status;
    if (header_of(response, "Content-Type") == "application/problem+json") read_problem(response);
    const std::string_view timing = header_of(response, "Server-Timing");
    stages_ = read_stages(timing);
    is_drawn_ = !stages_.empty();
    if (route_ == "/v1/assets/{id}/render" && !header_of(response, "ETag").empty())
      cache_ = status_ == 304 ? "not_modified" : is_drawn_ ? "miss" : "hit";
    response.headers.emplace_back("X-Request-Id", id_);
    if (!response.conversation) return;
    response.conversation = record_stream(std::move(response.conversation), id_);
    is_complete_ = true;
  }

  void sent(size_t count) override { bytes_out_ += count; }
  void completed() override { is_complete_ = true; }

 private:
  void read_problem(const net::Response& response) {
    const Json problem = Json::parse(response.body.bytes);
    code_ = *problem.find("code")->string();
    // The others only repeat the client's mistake, and may quote anything that it sent.
    if (status_ >= 500) detail_ = *problem.find("detail")->string();
  }

  void count(double duration) const {
    metrics_.requests_in_flight.Decrement();
    metrics_.requests.Add({{"method", method_label(method_)}, {"route", route_}, {"status", std::to_string(status_)}})
        .Increment();
    Metrics::observe(metrics_.request_times, {{"route", route_}, {"outcome", code_.empty() ? "ok" : "error"}},
                     duration);
    metrics_.received_bytes.Add({{"route", route_}}).Increment(static_cast<double>(bytes_in_));
    metrics_.sent_bytes.Add({{"route", route_}}).Increment(static_cast<double>(bytes_out_));
    if (!code_.empty()) metrics_.errors.Add({{"code", code_}}).Increment();
    if (!cache_.empty()) metrics_.cache.Add({{"result", cache_}}).Increment();
    if (!is_drawn_) return;
    for (const auto& [stage, time] : stages_) Metrics::observe(metrics_.stage_times, {{"stage", stage}}, time);
  }

  void log(double duration) const {
    const bool is_probe = status_ == 200 && (route_ == "/healthz" || route_ == "/readyz");
    LogLine line(is_probe ? LogLevel::debug : status_ >= 500 ? LogLevel::error : LogLevel::info);
    constexpr size_t longest_method = 16, longest_hops = 100;
    line.text("event", "request").text("id", id_).text("method", method_, longest_method).text("route", route_);
    line.count("status", status_).text("code", code_).milliseconds("ms", duration);
    for (const auto& [stage, time] : stages_) line.milliseconds(stage + "_ms", time);
    line.count("bytes_in", bytes_in_).count("bytes_out", bytes_out_).text("cache", cache_);
    line.text("client", client_).text("forwarded_for", forwarded_for_, longest_hops);
    line.text("path", path_ == route_ ? std::string_view() : path_).text("options", options_).text("detail", detail_);
    line.write();
  }

  Metrics& metrics_ = Metrics::instance();
  std::string id_, method_, route_, path_, options_, client_, forwarded_for_;
  Clock::time_point start_ = Clock::now();
  std::optional<Clock::time_point> body_end_, replied_;
  uint64_t bytes_in_ = 0, bytes_out_ = 0;
  int status_ = client_gone;
  std::string code_, detail_, cache_;
  Stages stages_;
  bool is_drawn_ = false, is_complete_ = false;
};

}  // namespace

std::unique_ptr<net::RequestObserver> record_request(const net::Request& request, std::string_view route,
                                                     std::string client) {
  return std::make_unique<RequestRecord>(request, route, std::move(client));
}

}  // namespace farframe
