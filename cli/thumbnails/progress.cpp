#include "cli/thumbnails/progress.h"

#include <algorithm>
#include <cmath>

#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"
#include "protocol/problem.h"

namespace farframe {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view clear_line = "\r\x1b[K";
constexpr auto bar_interval = 100ms, line_interval = 2000ms;

std::string clock_time(double seconds) {
  const auto whole = std::lround(seconds);
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

bool is_terminal() {
  const char* kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) && !(kind && std::string_view(kind) == "dumb");
}

size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

// Unlike fmt::print, it does not throw when nobody is reading any more.
void say(const std::string& text, FILE* stream = stderr) {
  std::fputs(text.c_str(), stream);
}

}  // namespace

Progress::Progress(EventLoop& loop, size_t total) : total_(total), is_terminal_(is_terminal()), timer_(loop) {
  show();
}

Progress::~Progress() {
  if (is_terminal_) say(std::string(clear_line));
}

void Progress::count(Status status) {
  ++done_;
  failed_ += status == Status::failed;
}

void Progress::show() {
  timer_.after(is_terminal_ ? bar_interval : line_interval, [this] { show(); });
  std::string text = fmt::format("{} of {}", done_, total_);
  if (failed_ > 0) text += fmt::format(", {} failed", failed_);
  if (done_ > 0) {
    const double rate = done_ * 1.0s / (std::chrono::steady_clock::now() - start_);
    text += fmt::format(", {:.1f} a second, {} left", rate, clock_time((total_ - done_) / rate));
  }
  if (!is_terminal_) return say(text + "\n");
  const size_t width = terminal_width(), length = std::min<size_t>(width / 4, 40), filled = length * done_ / total_;
  const std::string line = fmt::format("[{}{}] {}", std::string(filled, '#'), std::string(length - filled, '.'), text);
  say(std::string(clear_line) + line.substr(0, width - 1));
}

void print_summary(const std::deque<Item>& items, std::chrono::duration<double> taken) {
  // Failures come last, where they are seen.
  constexpr std::pair<Status, std::string_view> kinds[] = {{Status::drawn, "drawn"},
                                                           {Status::unchanged, "up to date"},
                                                           {Status::waiting, "left for the next run"},
                                                           {Status::passed_over, "passed over"},
                                                           {Status::unsupported, "unsupported"},
                                                           {Status::failed, "failed"}};
  std::string totals;
  for (const auto& [status, name] : kinds) {
    const auto count = std::ranges::count(items, status, &Item::status);
    if (count > 0) totals += fmt::format("{}{} {}", totals.empty() ? "" : ", ", count, name);
    for (const Item& item : items) {
      if (item.status == status && item.error)
        say(printable(fmt::format("farframe: {}: {}: {}", name, item.shown_name(), to_line(*item.error))) + "\n");
    }
  }
  say(fmt::format("{} in {:.1f} s\n", totals.empty() ? "no models found" : totals, taken.count()), stdout);
}

}  // namespace farframe
