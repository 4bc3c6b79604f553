#include "renderer/import/bundle/multipart.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/text.h"
#include "renderer/import/files/paths.h"
#include "renderer/import/text_scanner.h"

namespace farframe {
namespace {

constexpr size_t most_parts = 100'000;

// Takes the text before `separator`, and the separator, off the front.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

std::string_view take_line(std::string_view& text) {
  return trim(take_until(text, '\n'));
}

// Takes a part's headers off the front, and returns the value of its Content-Disposition.
std::string_view take_disposition(std::string_view& text) {
  std::string_view disposition;
  for (std::string_view line = take_line(text); !line.empty(); line = take_line(text)) {
    if (equal_ignoring_case(take_until(line, ':'), "content-disposition")) disposition = line;
  }
  return disposition;
}

std::string parameter(std::string_view disposition, std::string_view wanted) {
  take_until(disposition, ';');
  while (!disposition.empty()) {
    const std::string_view key = trim(take_until(disposition, '='));
    // A backslash escapes nothing: clients send Windows paths as they are, and a quote as %22.
    const bool quoted = disposition.starts_with('"');
    if (quoted) disposition.remove_prefix(1);
    const std::string_view value = take_until(disposition, quoted ? '"' : ';');
    if (quoted) take_until(disposition, ';');
    if (equal_ignoring_case(key, wanted)) return std::string(trim(value));
  }
  return "";
}

std::string file_name(std::string_view disposition) {
  const std::string extended = parameter(disposition, "filename*");  // UTF-8''caf%C3%A9.stl
  if (extended.empty()) return parameter(disposition, "filename");
  std::string_view name = extended;
  take_until(name, '\'');
  take_until(name, '\'');
  return percent_decode(name);
}

// Where the next line that is the boundary starts, at the line feed before it.
size_t find_delimiter(std::string_view text, std::string_view delimiter) {
  for (size_t from = 0;;) {
    const void* found = memmem(text.data() + from, text.size() - from, delimiter.data(), delimiter.size());
    if (!found) return std::string_view::npos;
    from = static_cast<const char*>(found) - text.data() + delimiter.size();
    const std::string_view after = text.substr(from, 2);
    if (after == "--" || trim(after.substr(0, 1)).empty()) return from - delimiter.size();
  }
}

// Where the first boundary starts. Text may come before it, which is there for a person to read (RFC 2046, 5.1.1).
std::optional<size_t> find_first_boundary(std::string_view bytes) {
  const std::string_view start = bytes.substr(0, 8192);
  for (size_t at = start.find("--"); at != std::string_view::npos; at = start.find("--", start.find('\n', at))) {
    const std::string_view before = start.substr(0, at);
    if (!is_plain_text(before)) break;
    if (!trim(before).empty() && !before.ends_with('\n')) continue;
    std::string_view rest = start.substr(at);
    if (take_line(rest).size() > 2 && !take_disposition(rest).empty()) return at;
  }
  return std::nullopt;
}

}  // namespace

bool is_multipart(std::string_view bytes) {
  return find_first_boundary(bytes).has_value();
}

MultipartForm::MultipartForm(const Bytes& body) {
  std::string_view text = body.view().substr(find_first_boundary(body.view()).value());
  const std::string_view first_line = take_until(text, '\n');
  const std::string delimiter = "\n" + std::string(trim(first_line));
  for (size_t count = 1;; ++count) {
    if (count > most_parts) throw Error(ErrorCode::limit_exceeded, "the form has more than {} parts", most_parts);
    const std::string_view disposition = take_disposition(text);
    const std::string name = file_name(disposition);
    const std::string path = as_relative_path(name.empty() ? parameter(disposition, "name") : name);
    const size_t end = find_delimiter(text, delimiter);
    if (end == std::string_view::npos) {
      throw Error(ErrorCode::invalid_model, "the multipart form is cut short: it ends at byte {}, within part {}",
                  body.size(), count);
    }
    const bool has_return = first_line.ends_with('\r') && text.substr(0, end).ends_with('\r');
    const Bytes content = body.slice(text.data() - body.view().data(), end - has_return);
    // A browser sends a file input that was left empty as a part with neither a name nor content.
    if (!name.empty() || content.size() > 0) {
      // Files from different folders may come with one name.
      const std::string place = path.empty() ? "file" : path;
      parts_[parts_.contains(place) ? fmt::format("{}/{}", count, place) : place] = content;
    }
    if (!name.empty()) files_.push_back(content);
    if (name.empty() && disposition.find("filename=") == std::string_view::npos) field_names_.push_back(path);
    text.remove_prefix(end + delimiter.size());
    if (take_line(text).starts_with("--")) return;
  }
}

std::optional<Bytes> MultipartForm::open(const std::string& path) {
  const auto part = parts_.find(path);
  return part == parts_.end() ? std::nullopt : std::optional(part->second);
}

std::vector<std::string> MultipartForm::list() {
  std::vector<std::string> paths;
  for (const auto& [path, content] : parts_) paths.push_back(path);
  return paths;
}

std::optional<Bytes> MultipartForm::only_file() const {
  return files_.size() == 1 ? std::optional(files_[0]) : std::nullopt;
}

}  // namespace farframe
