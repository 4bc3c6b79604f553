#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// The server's log: lines of `key=value` on standard error. A thread of its own writes them, so a reader that stalls
// costs lines and never holds up the server. Any thread may log.
namespace farframe {

enum class LogLevel { debug, info, warn, error };

// Takes over spdlog's messages. Its end waits a moment for the last lines.
class ServerLog {
 public:
  // `level` is the name of a LogLevel.
  explicit ServerLog(std::string_view level);
  ServerLog(const ServerLog&) = delete;
  ~ServerLog();

  static uint64_t dropped_lines();
};

class LogLine {
 public:
  explicit LogLine(LogLevel level);

  // Any bytes may be given. They are quoted where needed, and cut short if long. An empty value is left out.
  LogLine& text(std::string_view key, std::string_view value, size_t longest = 200);
  LogLine& count(std::string_view key, uint64_t value);
  LogLine& milliseconds(std::string_view key, double value);
  void write();

  const std::string& line() const { return line_; }

 private:
  LogLevel level_;
  std::string line_;
};

}  // namespace farframe
