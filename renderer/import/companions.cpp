#include "renderer/import/companions.h"

#include <algorithm>
#include <filesystem>

#include <boost/locale/utf.hpp>

#include "renderer/import/paths.h"
#include "renderer/scene/text.h"

namespace farframe {
namespace {

// A file's name in lower case, with one "*" for each run of letters that systems encode differently.
struct NameKey {
  std::string text;
  bool is_portable = true;  // It is UTF-8, without the separate accents that macOS writes.
};

NameKey name_key(std::string_view path) {
  namespace utf = boost::locale::utf;
  const std::string_view name = name_of(path);
  NameKey key;
  for (auto at = name.begin(); at != name.end();) {
    const auto start = at;
    const utf::code_point letter = utf::utf_traits<char>::decode(at, name.end());
    const bool is_invalid = letter == utf::illegal || letter == utf::incomplete;
    const bool is_accent = (letter >= 0x300 && letter < 0x370) || letter == 0x3099 || letter == 0x309A;
    if (is_invalid) at = start + 1;
    if (is_accent && !key.text.empty()) key.text.pop_back();
    if (is_invalid || is_accent) key.is_portable = false;
    if (letter < 0x80) {
      key.text += lower_case(*start);
    } else if (!key.text.ends_with('*')) {
      key.text += '*';
    }
  }
  return key;
}

std::string join(std::string_view referrer, std::string reference) {
  std::ranges::replace(reference, '\\', '/');
  return (std::filesystem::path(referrer).parent_path() / reference).lexically_normal().string();
}

bool stays_inside(std::string_view path) {
  return !path.empty() && !path.starts_with('/') && !path.starts_with("../") && path != ".." &&
         path.find('\0') == std::string_view::npos;
}

// Greater for a path that ends more like `wanted`, then for one that starts more like it, then for a shorter one.
auto likeness(const std::string& path, const std::string& wanted) {
  const std::string a = "/" + lower_case(path), b = "/" + lower_case(wanted);
  const auto same_end = std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first;
  const auto same_start = std::ranges::mismatch(a, b).in1;
  return std::tuple(std::count(a.rbegin(), same_end, '/'), std::count(a.begin(), same_start, '/'), -std::ssize(a));
}

}  // namespace

std::optional<Companions::File> Companions::find(std::string_view reference, std::string_view referrer) {
  constexpr size_t longest_path = 4096;
  reference = trim(reference);
  if (reference.size() > 1 && reference.front() == '"' && reference.back() == '"') {
    reference = reference.substr(1, reference.size() - 2);
  }
  if (reference.empty() || reference.size() > longest_path) return std::nullopt;
  const std::string spellings[] = {join(referrer, std::string(reference)), join(referrer, percent_decode(reference))};
  for (const std::string& path : spellings) {
    if (auto file = stays_inside(path) ? open(path) : std::nullopt) return file;
  }
  for (const std::string& path : spellings) {
    if (auto file = open_nearest(path)) return file;
  }
  return std::nullopt;
}

std::shared_ptr<const EncodedImage> Companions::find_image(std::string_view reference, std::string_view referrer,
                                                           Warnings& warnings) {
  const auto file = find(reference, referrer);
  if (!file) {
    warnings.add("missing_file", "the texture {} did not come with the model", quote(reference));
    return nullptr;
  }
  auto& image = images_[file->path];
  if (!image) image = std::make_shared<const EncodedImage>(EncodedImage{file->bytes, file->path});
  return image;
}

std::optional<Companions::File> Companions::open(const std::string& path) {
  const auto [entry, is_new] = opened_.try_emplace(path);
  if (is_new) entry->second = folder_.open(path);
  return entry->second ? std::optional(File{path, *entry->second}) : std::nullopt;
}

std::optional<Companions::File> Companions::open_nearest(const std::string& wanted) {
  if (!paths_by_name_) {
    paths_by_name_.emplace();
    std::vector<std::string> paths = folder_.list();
    std::ranges::sort(paths);
    for (const std::string& path : paths) (*paths_by_name_)[name_key(path).text].push_back(path);
  }
  const NameKey key = name_key(wanted);
  const auto alike = paths_by_name_->find(key.text);
  if (alike == paths_by_name_->end()) return std::nullopt;
  const std::string* best = nullptr;
  for (const std::string& path : alike->second) {
    if (!equal_ignoring_case(name_of(path), name_of(wanted))) continue;
    if (!best || likeness(path, wanted) > likeness(*best, wanted)) best = &path;
  }
  if (best) return open(*best);
  // The name may be in another code page or Unicode form. That is only guessed when one file fits.
  const std::string& only = alike->second[0];
  return alike->second.size() == 1 && !(key.is_portable && name_key(only).is_portable) ? open(only) : std::nullopt;
}

}  // namespace farframe
