#include "server/api/monitoring/log_writer.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <thread>

#include <fmt/chrono.h>
#include <poll.h>
#include <spdlog/details/null_mutex.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include "protocol/json/json.h"

namespace farframe {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view level_names[] = {"debug", "info", "warn", "error"};
std::atomic<LogLevel> least_level = LogLevel::info;

// One write for each line keeps it whole among what the workers print.
void write_line(std::string_view line) {
  while (!line.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(STDERR_FILENO, line.data(), line.size()));
    pollfd output{STDERR_FILENO, POLLOUT};
    if (count >= 0) {
      line.remove_prefix(count);
    } else if (errno == EAGAIN) {
      poll(&output, 1, -1);
    } else {
      return;
    }
  }
}

// spdlog's own queue joins its thread at exit, which a stalled reader would make last for ever.
class Backlog {
 public:
  // Never destroyed, since its thread may be stuck in a write when the program ends.
  static Backlog& instance() {
    static Backlog& backlog = *new Backlog;
    return backlog;
  }

  void add(std::string line) {
    constexpr size_t most_bytes = 1 << 20;
    std::unique_lock lock(mutex_);
    if (bytes_ + line.size() > most_bytes) {
      ++dropped_;
      return;
    }
    bytes_ += line.size();
    lines_.push_back(std::move(line));
    lock.unlock();
    has_lines_.notify_one();
  }

  // A reader that has kept us waiting once is not waited for again until it has caught up.
  void flush() {
    std::unique_lock lock(mutex_);
    is_behind_ = is_behind_ || !is_written_.wait_for(lock, 100ms, [this] { return bytes_ == 0; });
  }

  void flush_at_exit() {
    std::unique_lock lock(mutex_);
    is_written_.wait_for(lock, 2s, [this] { return bytes_ == 0; });
  }

  uint64_t dropped() const { return dropped_; }

 private:
  Backlog() { std::thread(&Backlog::run, this).detach(); }

  [[noreturn]] void run() {
    uint64_t reported = 0;
    std::unique_lock lock(mutex_);
    while (true) {
      has_lines_.wait(lock, [this] { return !lines_.empty(); });
      std::string line = std::move(lines_.front());
      lines_.pop_front();
      const size_t size = line.size();
      if (const uint64_t lost = dropped_ - reported; lost > 0 && lines_.empty()) {
        line += LogLine(LogLevel::error).text("event", "log_dropped").count("lines", lost).line() + "\n";
        reported += lost;
      }
      lock.unlock();
      write_line(line);
      lock.lock();
      bytes_ -= size;
      if (bytes_ > 0) continue;
      is_behind_ = false;
      is_written_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable has_lines_, is_written_;
  std::deque<std::string> lines_;
  size_t bytes_ = 0;  // With the line that is being written.
  std::atomic<uint64_t> dropped_ = 0;
  bool is_behind_ = false;
};

class MessageSink : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
  void sink_it_(const spdlog::details::log_msg& message) override {
    constexpr size_t longest_message = 2000;
    const int level = std::clamp<int>(message.level, spdlog::level::debug, spdlog::level::err) - spdlog::level::debug;
    LogLine(static_cast<LogLevel>(level))
        .text("message", {message.payload.data(), message.payload.size()}, longest_message)
        .write();
    // It may be the last thing said before a crash.
    if (message.level >= spdlog::level::warn) flush_();
  }
  void flush_() override { Backlog::instance().flush(); }
};

}  // namespace

ServerLog::ServerLog(std::string_view level) {
  least_level = static_cast<LogLevel>(std::ranges::find(level_names, level) - level_names);
  spdlog::default_logger()->sinks() = {std::make_shared<MessageSink>()};
  spdlog::set_level(spdlog::level::debug);
}

ServerLog::~ServerLog() {
  Backlog::instance().flush_at_exit();
}

uint64_t ServerLog::dropped_lines() {
  return Backlog::instance().dropped();
}

LogLine::LogLine(LogLevel level) : level_(level) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  line_ = fmt::format("time={:%FT%T}.{:03}Z level={}", fmt::gmtime(now / 1s), now / 1ms % 1000,
                      level_names[static_cast<size_t>(level)]);
}

LogLine& LogLine::text(std::string_view key, std::string_view value, size_t longest) {
  if (value.empty()) return *this;
  const auto is_plain = [](char c) { return c > ' ' && c < 0x7f && c != '"' && c != '=' && c != '\\'; };
  const std::string shown = std::string(value.substr(0, longest)) + (value.size() > longest ? "..." : "");
  line_.append(" ").append(key).append("=").append(std::ranges::all_of(shown, is_plain) ? shown : Json(shown).dump());
  return *this;
}

LogLine& LogLine::count(std::string_view key, uint64_t value) {
  fmt::format_to(std::back_inserter(line_), " {}={}", key, value);
  return *this;
}

LogLine& LogLine::milliseconds(std::string_view key, double value) {
  fmt::format_to(std::back_inserter(line_), " {}={:.2f}", key, value);
  return *this;
}

void LogLine::write() {
  if (level_ >= least_level) Backlog::instance().add(line_ + "\n");
}

}  // namespace farframe
