#include "server/store/folder/picture_cache.h"

#include <algorithm>

#include <isa-l/crc.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>

namespace farframe {
namespace {

namespace fs = std::filesystem;

// A picture's name is its key, then the start of each of its assets' ids after a dot, so that those of one asset are
// found with no index and without opening any. It lies in the folder of its asset's first two digits, or in `several`.
// Two ids that start alike cost only a picture that is drawn again.
constexpr std::string_view folder_name = "pictures", several = "several", too_many = ".many";
constexpr size_t tag_length = 8, most_tags = 20;

std::string tag_of(std::string_view asset) {
  return fmt::format(".{}", asset.substr(0, tag_length));
}

fs::path place_of(const DataFolder& folder, const PictureKey& key) {
  std::string tags;
  for (const std::string& asset : key.assets) tags += tag_of(asset);
  if (key.assets.size() > most_tags) tags = too_many;
  const std::string group = key.assets.size() == 1 ? key.assets.begin()->substr(0, 2) : std::string(several);
  return folder.root() / folder_name / group / (key.hash + tags);
}

// Nothing says what a picture with no tag shows, and no key leads to it.
bool is_tagged(const fs::path& picture) {
  return picture.has_extension();
}

// A file is this, then a message::Done, then the picture.
struct Header {
  uint64_t about_size, checksum;
};

uint32_t checksum_of(const fs::path& path, std::string_view about, std::string_view content) {
  const std::string name = path.filename();
  uint32_t sum = 0;
  for (const std::string_view piece : {std::string_view(name), about, content})
    sum = crc32_gzip_refl(sum, reinterpret_cast<const unsigned char*>(piece.data()), piece.size());
  return sum;
}

// A picture's two parts, still encoded.
struct Stored {
  std::string_view about;
  Bytes content;
};

// Empty if it is damaged.
std::optional<Stored> read_picture(const fs::path& path, const Descriptor& file) {
  const Bytes bytes = map_file(file.get(), file_size(file.get()));
  if (bytes.size() < sizeof(Header)) return std::nullopt;
  const auto header = load<Header>(bytes.data());
  if (header.about_size > bytes.size() - sizeof header) return std::nullopt;
  const std::string_view about = bytes.view().substr(sizeof header, header.about_size);
  const Bytes content = bytes.slice(sizeof header + about.size());
  if (header.checksum != checksum_of(path, about, content.view())) return std::nullopt;
  return Stored{about, content};
}

}  // namespace

std::optional<CachedPicture> PictureCache::find(const PictureKey& key) const try {
  const fs::path path = place_of(folder_, key);
  const Descriptor file = open_if_present(path);
  if (!file) return std::nullopt;
  const std::optional<Stored> stored = read_picture(path, file);
  if (!stored) {
    spdlog::warn("the cached picture {} is damaged, and is drawn again", path.filename().string());
    fs::remove(path);
    return std::nullopt;
  }
  futimens(file.get(), nullptr);
  return CachedPicture{stored->content, std::get<message::Done>(message::decode(stored->about))};
} catch (const std::exception&) {
  return std::nullopt;
}

void PictureCache::add(const PictureKey& key, const CachedPicture& picture) try {
  const fs::path target = place_of(folder_, key);
  const std::string about = message::encode(picture.about);
  const Header header{about.size(), checksum_of(target, about, picture.content.view())};
  const size_t size = size_on_disk(sizeof header + about.size() + picture.content.size());
  // One picture may not push out all the others.
  if (size > budget_ / 2) return;
  const auto is_stored = [&](const std::string& asset) { return fs::exists(folder_.place("assets", asset)); };
  if (!std::ranges::all_of(key.assets, is_stored)) return;
  const Temporary written(folder_);
  write_synced(written.path(),
               {{reinterpret_cast<const char*>(&header), sizeof header}, about, picture.content.view()});
  fs::create_directories(target.parent_path());

  const std::lock_guard lock(mutex_);
  fs::rename(written.path(), target);
  // A server that deletes an asset looks for its pictures afterwards, so either it sees this one or we see the asset
  // gone.
  if (!std::ranges::all_of(key.assets, is_stored)) fs::remove(target);
  used_ += size;
  if (used_ > budget_) evict();
} catch (const std::exception&) {
  return;
}

void PictureCache::forget(std::string_view asset) {
  const std::string tag = tag_of(asset);
  for (const std::string_view group : {asset.substr(0, 2), several}) {
    const fs::path place = folder_.root() / folder_name / group;
    for (const std::string& name : sorted_names(place)) {
      if (name.find(tag) != std::string::npos || name.ends_with(too_many)) fs::remove(place / name);
    }
  }
}

std::vector<fs::path> PictureCache::find_damaged() const {
  std::vector<fs::path> damaged;
  for (const std::string& group : sorted_names(folder_.root() / folder_name)) {
    for (const std::string& name : sorted_names(folder_.root() / folder_name / group)) {
      const fs::path path = folder_.root() / folder_name / group / name;
      const Descriptor file = is_tagged(path) ? open_if_present(path) : Descriptor();
      if (file && !read_picture(path, file)) damaged.push_back(path);
    }
  }
  return damaged;
}

void PictureCache::trim() try {
  const std::lock_guard lock(mutex_);
  evict();
} catch (const std::exception&) {
  return;
}

void PictureCache::evict() {
  struct File {
    std::pair<time_t, long> last_used;
    size_t size;
    std::string path;
  };
  std::vector<File> files;
  used_ = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder_.root() / folder_name)) {
    struct stat status {};
    if (stat(entry.path().c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    if (!is_tagged(entry.path())) {
      fs::remove(entry.path());
      continue;
    }
    files.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec}, size_on_disk(status.st_size), entry.path()});
    used_ += files.back().size;
  }
  if (used_ <= budget_) return;
  std::ranges::sort(files, {}, &File::last_used);
  // Room is made for many pictures at once, since finding the oldest means looking at all of them.
  for (const File& file : files) {
    if (used_ <= budget_ - budget_ / 10) break;
    fs::remove(file.path);
    used_ -= file.size;
  }
}

}  // namespace farframe
