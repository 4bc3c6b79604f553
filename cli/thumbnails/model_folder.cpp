#include "cli/thumbnails/model_folder.h"

#include <algorithm>

#include <sys/stat.h>

#include "cli/local_files.h"
#include "cli/thumbnails/library.h"
#include "renderer/import/cad/converter.h"
#include "renderer/import/files/disk_folder.h"
#include "renderer/import/files/paths.h"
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

struct Listing {
  std::vector<std::string> names;
  std::string hash_of_files;
};

// Models come folder by folder, so a few lists serve them all.
const Listing& listing_of(const std::pair<fs::path, fs::path>& place) {
  constexpr size_t most_kept = 64;
  static thread_local std::map<std::pair<fs::path, fs::path>, Listing> kept;
  if (const auto known = kept.find(place); known != kept.end()) return known->second;
  if (kept.size() == most_kept)
    kept.erase(std::ranges::min_element(kept, {}, [](const auto& entry) { return entry.second.names.size(); }));
  Listing listing;
  std::string files;
  for (std::string& name : names_within(place.first, place.second)) {
    if (!name.ends_with('/')) {
      // One STEP file may be a part of another, but adding one must not outdate all its neighbours' pictures.
      if (could_be_companion(name)) {
        files.append(name).push_back('\0');
      } else if (!has_ending(name, cad::step_endings)) {
        continue;
      }
    }
    listing.names.push_back(std::move(name));
  }
  listing.hash_of_files = sha256(files);
  return kept[place] = std::move(listing);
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

std::pair<fs::path, fs::path> ModelFolder::locate(const std::string& path) const {
  // A symbolic link may have led the walk out of the root.
  if (const std::string_view own = folder_of(model_); !own.empty() && path.starts_with(own)) {
    std::error_code error;
    const fs::path real = fs::canonical(root_ / own, error);
    if (!error && !lies_within(real, root_)) return {real, real / path.substr(own.size())};
  }
  return {root_, root_ / path};
}

Descriptor ModelFolder::open_companion(const std::string& path) const try {
  const auto [limit, place] = locate(path);
  return open_within(limit, place);
} catch (const Error& error) {
  if (error.code() != ErrorCode::forbidden) throw;
  throw Error(error.code(), "{}; give a folder that holds it as the input", error.what());
}

std::vector<std::string> ModelFolder::names_in(const std::string& folder) {
  note(listing_key(folder));
  return listing_of(locate(folder)).names;
}

// The folders of other models are left out, or adding one would outdate its neighbours' pictures.
std::string ModelFolder::stamp_of_names(const std::string& folder) const try {
  const auto place = locate(folder == listing_key("") ? "" : folder);
  const Listing& listing = listing_of(place);
  std::string text = listing.hash_of_files;
  for (const std::string_view name : listing.names) {
    if (name.ends_with('/') && is_texture_folder(name.substr(0, name.size() - 1), model_)) text += name;
  }
  return sha256(text);
} catch (const Error&) {
  return "outside";
}

void ModelFolder::note(const std::string& path) {
  if (!reads_.contains(path)) reads_.emplace(path, path.ends_with('/') ? stamp_of_names(path) : stamp_of(root_ / path));
}

std::string listing_key(const std::string& folder) {
  return folder.empty() ? "./" : folder;
}

std::vector<std::string> zero_ended_fields(std::string_view text) {
  std::vector<std::string> fields;
  for (size_t end = 0; (end = text.find('\0')) != std::string_view::npos; text.remove_prefix(end + 1))
    fields.emplace_back(text.substr(0, end));
  return fields;
}

}  // namespace farframe
