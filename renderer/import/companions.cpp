#include "renderer/import/companions.h"

#include <algorithm>
#include <filesystem>

#include "renderer/scene/text.h"

namespace farframe {
namespace {

std::string name_key(std::string_view path) {
  return lower_case(path.substr(path.rfind('/') + 1));
}

std::string join(std::string_view referrer, std::string reference) {
  std::ranges::replace(reference, '\\', '/');
  return (std::filesystem::path(referrer).parent_path() / reference).lexically_normal().string();
}

bool stays_inside(std::string_view path) {
  return !path.empty() && !path.starts_with('/') && !path.starts_with("../") && path != "..";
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
    for (const std::string& path : paths) (*paths_by_name_)[name_key(path)].push_back(path);
  }
  const auto namesakes = paths_by_name_->find(name_key(wanted));
  if (namesakes == paths_by_name_->end()) return std::nullopt;
  return open(std::ranges::max(namesakes->second, {}, [&](const std::string& path) { return likeness(path, wanted); }));
}

}  // namespace farframe
