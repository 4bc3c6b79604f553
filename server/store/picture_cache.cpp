#include "server/store/picture_cache.h"

#include <algorithm>

#include <link.h>
#include <sys/stat.h>

#include "server/store/sha256.h"

namespace farframe {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view folder_name = "pictures";

// A file is this, then a message::Done, then the picture.
struct Sizes {
  uint64_t about, content;
};

// The linker leaves a hash of the code in a note, in the program and in each library.
std::string build_hash() {
  std::string notes;
  const auto add_notes = [](dl_phdr_info* object, size_t /*size*/, void* all) {
    // That one is the kernel's.
    if (std::string_view(object->dlpi_name).starts_with("linux-")) return 0;
    for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      const auto* start = reinterpret_cast<const char*>(object->dlpi_addr + segment.p_vaddr);
      if (segment.p_type == PT_NOTE) static_cast<std::string*>(all)->append(start, segment.p_memsz);
    }
    return 0;
  };
  dl_iterate_phdr(add_notes, &notes);
  return sha256(notes);
}

}  // namespace

std::string picture_key(const std::vector<std::string>& facts) {
  static const std::string build = build_hash();
  std::string text = build;
  for (const std::string& fact : facts) text += fmt::format(" {}:{}", fact.size(), fact);
  return sha256(text);
}

std::optional<PictureCache::Picture> PictureCache::find(std::string_view key) const try {
  const Descriptor file = open_if_present(folder_.place(folder_name, key));
  const Bytes bytes = file ? map_file(file.get(), file_size(file.get())) : Bytes();
  if (bytes.size() < sizeof(Sizes)) return std::nullopt;
  const auto sizes = load<Sizes>(bytes.data());
  const Bytes content = bytes.slice(sizeof sizes).slice(sizes.about);
  if (content.size() != sizes.content) return std::nullopt;
  futimens(file.get(), nullptr);
  return Picture{content, std::get<message::Done>(message::decode(bytes.view().substr(sizeof sizes, sizes.about)))};
} catch (const std::exception&) {
  return std::nullopt;
}

void PictureCache::add(std::string_view key, const Picture& picture) try {
  const std::string about = message::encode(picture.about);
  const Sizes sizes{about.size(), picture.content.size()};
  const size_t size = size_on_disk(sizeof sizes + sizes.about + sizes.content);
  // One picture may not push out all the others.
  if (size > budget_ / 2) return;
  const Temporary written(folder_);
  write_synced(written.path(), {{reinterpret_cast<const char*>(&sizes), sizeof sizes}, about, picture.content.view()});
  const fs::path target = folder_.place(folder_name, key);
  fs::create_directories(target.parent_path());

  const std::lock_guard lock(mutex_);
  fs::rename(written.path(), target);
  used_ += size;
  if (used_ > budget_) evict();
} catch (const std::exception&) {
  return;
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
    std::string key;
  };
  std::vector<File> files;
  used_ = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder_.root() / folder_name)) {
    struct stat status {};
    if (stat(entry.path().c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    files.push_back(
        {{status.st_mtim.tv_sec, status.st_mtim.tv_nsec}, size_on_disk(status.st_size), entry.path().filename()});
    used_ += files.back().size;
  }
  if (used_ <= budget_) return;
  std::ranges::sort(files, {}, &File::last_used);
  // Room is made for many pictures at once, since finding the oldest means looking at all of them.
  for (const File& file : files) {
    if (used_ <= budget_ - budget_ / 10) break;
    fs::remove(folder_.place(folder_name, file.key));
    used_ -= file.size;
  }
}

}  // namespace farframe
