#include "cli/thumbnails/ledger.h"

#include <fcntl.h>

#include "base/text.h"
#include "cli/local_files.h"
#include "cli/thumbnails/escape.h"
#include "server/store/files.h"

namespace farframe {
namespace {

// No word holds it, so a line that has it is whole.
constexpr std::string_view line_end = " ;";

}  // namespace

Ledger::Ledger(const std::filesystem::path& path) {
  const auto open = [&] { return open_path(path, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW); };
  file_ = open();
  text_ = read_to_end(file_);
  const std::string_view text = text_;
  size_t count = 0;
  for (size_t at = 0, end = 0; (end = text.find('\n', at)) != std::string_view::npos; at = end + 1, ++count) {
    const std::string_view line = text.substr(at, end - at);
    if (line.ends_with(line_end)) lines_[line.substr(0, line.find(' '))] = line;
  }
  if (count <= 2 * lines_.size() && (text.empty() || text.ends_with('\n'))) return;
  std::string current;
  for (const auto& [key, line] : lines_) current.append(line).push_back('\n');
  write_output(path, current);
  file_ = open();
}

std::optional<std::vector<std::string>> Ledger::find(std::string_view key) const {
  const auto found = lines_.find(percent_encode(key));
  if (found == lines_.end()) return std::nullopt;
  const std::string_view line = found->second;
  std::vector<std::string> words;
  for (size_t at = found->first.size() + 1, end = 0; (end = line.find(' ', at)) != std::string_view::npos; at = end + 1)
    words.push_back(percent_decode(line.substr(at, end - at)));
  return words;
}

void Ledger::add(std::string_view key, const std::vector<std::string>& words) const {
  std::string line = percent_encode(key);
  for (const std::string& word : words) line.append(" ").append(percent_encode(word));
  write_all(file_.get(), line.append(line_end).append("\n"));
}

}  // namespace farframe
