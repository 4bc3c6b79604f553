#include <algorithm>
#include <cmath>
#include <random>
#include <thread>

#include "cli/thumbnails/upload.h"
#include "protocol/problem.h"
#include "renderer/import/import.h"
#include "server/store/files.h"

namespace farframe {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// No other model would fare better.
struct ServerUnusable : Error {
  using Error::Error;
};

Error error_in(const HttpReply& reply) try {
  const Json problem = Json::parse(reply.body);
  const Json *name = problem.find("code"), *detail = problem.find("detail");
  if (!name || !detail || !detail->string()) throw Error(ErrorCode::bad_request, "not a problem");
  int code = static_cast<int>(ErrorCode::damaged);
  while (code > 0 && Json(code_name(static_cast<ErrorCode>(code))) != *name) --code;
  return {static_cast<ErrorCode>(code), "{}", *detail->string()};
} catch (const Error&) {
  return {ErrorCode::render_failed, "the server answered with HTTP status {}", reply.status};
}

void add_warnings(std::vector<NamedFile>& files, const Warnings& warnings) {
  constexpr size_t longest_warnings = 2000;
  const auto file = std::ranges::find(files, PictureSet::facts_name, &NamedFile::name);
  if (warnings.list().empty() || file == files.end()) return;
  const Json facts = Json::parse(file->content.view()), more = to_json(warnings, longest_warnings);
  Json::Object members = facts.object() ? *facts.object() : Json::Object();
  for (auto& [name, value] : members) {
    if (name != "warnings" || !value.array()) continue;
    Json::Array all = *value.array();
    all.insert(all.end(), more.array()->begin(), more.array()->end());
    value = std::move(all);
  }
  file->content = Bytes(Json(std::move(members)).dump());
}

class RemoteMaker : public Maker {
 public:
  RemoteMaker(EventLoop& loop, std::string url, std::string token, double timeout, const Order& order)
      : loop_(loop), url_(std::move(url)), token_(std::move(token)), timeout_(timeout), order_(order) {
    while (url_.ends_with('/')) url_.pop_back();
  }
  ~RemoteMaker() override { is_stopping_ = true; }

  void make(const Item& item, Done done) override {
    auto lane = std::ranges::find(lanes_, false, &Lane::is_busy);
    if (lane == lanes_.end()) lane = lanes_.insert(lane, {HttpClient(is_stopping_)});
    lane->is_busy = true;
    lane->thread = std::jthread([this, lane, &item, done = std::move(done)] {
      Made made;
      try {
        const PackedModel upload(item, order_, timeout_);
        made.reads = upload.reads;
        made.files = files_in(send(lane->client, "/v1/render?" + upload.query, upload.body, upload.media_type));
        add_warnings(made.files, upload.notes);
      } catch (const ServerUnusable& error) {
        return loop_.post([error] { throw Error(error); });
      } catch (const std::exception&) {
        made.error = current_error();
      }
      loop_.post([lane, done, made = std::move(made)]() mutable {
        lane->is_busy = false;
        done(std::move(made));
      });
    });
  }

  std::string ask_build() const {
    HttpClient client(is_stopping_);
    const HttpReply reply = send(client, "/v1/info", {}, "");
    if (reply.status == 401) refuse(reply);
    try {
      const Json info = Json::parse(reply.body);
      const Json *version = info.find("version"), *build = info.find("build");
      if (reply.status == 200 && version) return version->dump() + (build ? build->dump() : "");
    } catch (const Error&) {
      // Something else answered, such as a proxy that passes on only /v1/render.
    }
    fmt::print(stderr, "farframe: warning: {}/v1/info gives no version, so no picture counts as up to date\n", url_);
    return random_name();
  }

 private:
  struct Lane {
    HttpClient client;
    bool is_busy = false;
    std::jthread thread;
  };

  HttpReply send(HttpClient& client, const std::string& target, const std::vector<BodyPiece>& body,
                 const std::string& media_type) const {
    constexpr int most_breaks = 4;
    constexpr auto longest_busy = 10min;
    std::vector<std::string> headers;
    if (!body.empty()) headers.push_back("Content-Type: " + media_type);
    if (!token_.empty()) headers.push_back("Authorization: Bearer " + token_);
    const auto start = Clock::now();
    for (int round = 0, breaks = 0; !is_stopping_; ++round) {
      try {
        // The server has a limit of its own on drawing, and the request may first wait its turn.
        HttpReply reply = client.send(url_ + target, headers, body, 2 * timeout_);
        if (reply.status != 429 && reply.status != 503) return reply;
        if (Clock::now() - start > longest_busy)
          throw ServerUnusable(ErrorCode::busy, "{} has been busy for ten minutes: {}", url_, error_in(reply).what());
        back_off(round, reply.retry_after);
      } catch (const HttpFailure& failure) {
        if (breaks < most_breaks) {
          back_off(breaks++, 0);
        } else if (failure.has_connected) {
          throw Error(ErrorCode::unavailable, "the server gave no answer: {}", failure.what());
        } else {
          throw ServerUnusable(ErrorCode::unavailable, "can't reach {}: {}", url_, failure.what());
        }
      }
    }
    throw Error(ErrorCode::timeout, "interrupted");
  }

  // Longer each round, and by a random amount, so that clients which were refused together don't return together.
  void back_off(int round, double asked) const {
    constexpr double first = 0.1, longest = 15, longest_asked = 300;
    std::random_device random;
    const double seconds = std::max(std::min(asked, longest_asked), std::min(first * std::pow(2, round), longest));
    const auto until = Clock::now() + 1s * seconds * std::uniform_real_distribution(1.0, 1.5)(random);
    while (!is_stopping_ && Clock::now() < until) std::this_thread::sleep_for(20ms);
  }

  [[noreturn]] void refuse(const HttpReply& reply) const {
    throw ServerUnusable(ErrorCode::unavailable, "{} refuses: {}", url_, error_in(reply).what());
  }

  std::vector<NamedFile> files_in(HttpReply reply) const {
    if (reply.status == 401 || reply.status == 403 || reply.status == 404 || reply.status == 405 ||
        reply.status / 100 == 3) {
      refuse(reply);
    }
    if (reply.status != 200) throw error_in(reply);
    const Bytes body(std::move(reply.body));
    std::vector<NamedFile> files;
    if (reply.media_type.starts_with("image/")) return {{order_.set.views()[0].name, body}};
    const auto zip = open_bundle(body);
    if (!zip) throw ServerUnusable(ErrorCode::unavailable, "{} does not answer as a Farframe server does", url_);
    for (const std::string& name : zip->list()) files.push_back({name, zip->open(name).value_or(Bytes())});
    return files;
  }

  EventLoop& loop_;
  std::string url_, token_;
  double timeout_;
  const Order& order_;
  std::atomic<bool> is_stopping_ = false;
  std::list<Lane> lanes_;  // Last, since their threads use the rest.
};

}  // namespace

std::unique_ptr<Maker> make_remote_maker(EventLoop& loop, std::string url, const std::string& token, double timeout,
                                         const Order& order) {
  return std::make_unique<RemoteMaker>(loop, std::move(url), token, timeout, order);
}

std::string ask_server_build(std::string url, const std::string& token, double timeout, const Order& order) {
  EventLoop unused;
  return RemoteMaker(unused, std::move(url), token, timeout, order).ask_build();
}

}  // namespace farframe
