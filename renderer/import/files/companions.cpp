#include "renderer/import/files/companions.h"

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "renderer/import/files/disk_folder.h"
#include "renderer/import/files/namesakes.h"
#include "renderer/import/files/paths.h"

namespace farframe {
namespace {

std::string join(std::string_view referrer, std::string reference) {
  std::ranges::replace(reference, '\\', '/');
  return (std::filesystem::path(referrer).parent_path() / reference).lexically_normal().string();
}

bool stays_inside(std::string_view path) {
  return !path.starts_with('/') && !path.starts_with("../") && path != "..";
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
  const auto first_of = [&](const auto& attempt) -> std::optional<File> {
    for (const std::string& path : spellings) {
      const bool names_a_file = !name_of(path).empty() && path.find('\0') == std::string::npos;
      if (auto file = names_a_file ? attempt(path) : std::nullopt) return file;
    }
    return std::nullopt;
  };
  // On a disk, whoever opens the files decides how far a path may lead.
  auto* disk = dynamic_cast<DiskFolder*>(&folder_);
  const auto as_written = [&](const std::string& path) {
    return disk || stays_inside(path) ? open(path) : std::nullopt;
  };
  const auto by_name = [&](const std::string& path) { return open_nearest(path); };
  if (auto file = first_of(as_written)) return file;
  if (!disk) return first_of(by_name);

  const auto open_any = [&](const std::optional<std::string>& path) { return path ? open(*path) : std::nullopt; };
  if (auto file = first_of([&](const std::string& path) { return open_any(disk->respelled(path)); })) return file;
  auto file = first_of([&](const std::string& path) { return open_any(disk->moved(path)); });
  if (!file) file = first_of(by_name);
  file ? disk->note_found_by_name(reference, file->path) : disk->note_missing(reference, spellings[0]);
  return file;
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
    for (const std::string& path : paths) (*paths_by_name_)[loose_name(path)].push_back(path);
  }
  const auto alike = paths_by_name_->find(loose_name(wanted));
  if (alike == paths_by_name_->end()) return std::nullopt;
  const std::vector<std::string> found = namesakes_among(alike->second, wanted);
  if (found.empty()) return std::nullopt;
  return open(*std::ranges::max_element(found, {}, [&](const std::string& path) { return likeness(path, wanted); }));
}

}  // namespace farframe
