#include "server/cli/thumbnails/model_folder.h"

#include <algorithm>

#include <sys/stat.h>

#include "renderer/import/paths.h"
#include "renderer/scene/text.h"
#include "server/cli/local_files.h"
#include "server/cli/thumbnails/library.h"
#include "server/store/sha256.h"

namespace farframe {
namespace {

namespace fs = std::filesystem;

// Models, their thumbnails and reports are left out, or each run would find the list changed by the last.
bool could_be_companion(std::string_view path) {
  const std::string_view name = name_of(path);
  if (name.starts_with('.') || is_drawn_by_name(name) || has_ending(name, "html htm csv jsonl ndjson")) return false;
  if (!has_ending(name, "png jpg webp npy")) return true;
  for (size_t dot = name.find('.'); dot != std::string_view::npos; dot = name.find('.', dot + 1)) {
    if (is_drawn_by_name(name.substr(0, dot))) return false;
  }
  return true;
}

bool is_for_textures(std::string_view folder) {
  const std::string name = lower_case(folder);
  return std::ranges::any_of(std::array{"tex", "map", "mat", "image", "img"},
                             [&](const char* start) { return name.starts_with(start); });
}

std::string list_near(const fs::path& root, const std::string& folder) {
  const std::string own = folder.substr(0, folder.size() - !folder.empty()), parent(folder_of(own));
  std::vector<std::string> paths;
  const auto add = [&](const std::string& start, const ListFilter& keeps) {
    for (const std::string& path : zero_ended_fields(list_folder(root / start, keeps))) paths.push_back(start + path);
  };
  add(folder, [](std::string_view path, bool is_folder) { return is_folder || could_be_companion(path); });
  if (!folder.empty()) {
    add(parent, [&](std::string_view path, bool is_folder) {
      if (!is_folder) return could_be_companion(path);
      return !folder_of(path).empty() || (is_for_textures(path) && path != name_of(own));
    });
  }
  std::ranges::sort(paths);
  std::string listing;
  for (const std::string& path : paths) listing.append(path).push_back('\0');
  return listing;
}

struct Listing {
  std::string paths, hash;
};

// Models come folder by folder, so a few lists serve them all.
const Listing& listing_of(const fs::path& root, const std::string& folder) {
  constexpr size_t most_kept = 16;
  static thread_local std::map<std::pair<std::string, std::string>, Listing> kept;
  if (const auto known = kept.find({root, folder}); known != kept.end()) return known->second;
  if (kept.size() == most_kept) kept.clear();
  const std::string paths = list_near(root, folder);
  return kept[{root, folder}] = {paths, sha256(paths)};
}

// The time of the last change to the inode shows an edit even where the modification time was put back.
std::string stamp_of(const fs::path& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return "missing";
  return fmt::format("{} {}.{} {}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                     status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

}  // namespace

Descriptor ModelFolder::open_model() {
  note(model_);
  return open_regular_file(root_ / model_);
}

Descriptor ModelFolder::open_companion(const std::string& path) const {
  const std::string_view own = folder_of(model_);
  try {
    return farframe::open_companion(root_, path);
  } catch (const Error&) {
    // A symbolic link may have led the walk out of the root.
    if (!path.starts_with(own)) throw;
    return farframe::open_companion(root_ / own, path.substr(own.size()));
  }
}

std::string ModelFolder::list() {
  note("");
  return listing_of(root_, std::string(folder_of(model_))).paths;
}

void ModelFolder::note(const std::string& path) {
  reads_.emplace(path, path.empty() ? listing_of(root_, std::string(folder_of(model_))).hash : stamp_of(root_ / path));
}

std::vector<std::string> zero_ended_fields(std::string_view text) {
  std::vector<std::string> fields;
  for (size_t end = 0; (end = text.find('\0')) != std::string_view::npos; text.remove_prefix(end + 1))
    fields.emplace_back(text.substr(0, end));
  return fields;
}

}  // namespace farframe
