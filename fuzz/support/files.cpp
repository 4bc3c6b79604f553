#include "fuzz/support/files.h"

#include <algorithm>

#include "tests/support/archives.h"

namespace farframe::fuzz {
namespace {

std::string_view take_until(std::string_view& text, std::string_view separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + separator.size()));
  return taken;
}

Bytes take_file(std::string_view& input) {
  constexpr std::string_view mark = "@PAD@";
  const std::string_view file = take_until(input, "\n@@@ ");
  const size_t place = file.find(mark);
  if (place == std::string_view::npos) return exact_copy(file);
  return exact_copy(std::string(file).replace(place, mark.size(), 128 << 10, '\n'));
}

}  // namespace

Bytes exact_copy(std::string_view bytes) {
  const auto copy = std::make_shared<const std::vector<char>>(bytes.begin(), bytes.end());
  return {{copy->data(), copy->size()}, copy};
}

Files::Files(std::string_view input) : main(take_file(input)) {
  while (!input.empty()) {
    const std::string name(take_until(input, "\n"));
    others[name] = take_file(input);
  }
}

std::optional<Bytes> Files::open(const std::string& path) {
  const auto file = others.find(path);
  return file == others.end() ? std::nullopt : std::optional(file->second);
}

std::vector<std::string> Files::list() {
  std::vector<std::string> paths;
  for (const auto& [path, file] : others) paths.push_back(path);
  return paths;
}

std::string Files::zip() const {
  constexpr uint16_t stored = 0;
  std::vector<test::ZipEntry> entries;
  for (const auto& [path, file] : others) entries.push_back({path, std::string(file.view()), stored});
  return test::zip_of(entries);
}

}  // namespace farframe::fuzz
