#include "cli/held_outputs.h"

#include <fcntl.h>
#include <unistd.h>

#include "server/store/files.h"

namespace farframe {

HeldOutputs::Place HeldOutputs::hold(std::string_view content) try {
  if (!file_) {
    const std::filesystem::path path = folder_ / (".farframe-" + random_name());
    file_ = open_path(path, O_RDWR | O_CREAT | O_EXCL | O_APPEND);
    unlink(path.c_str());
  }
  const Place place{file_size(file_.get()), content.size()};
  write_all(file_.get(), content);
  return place;
} catch (const std::system_error& failure) {
  throw file_error("write to", folder_, failure.code().message());
}

std::string HeldOutputs::take(const Place& place) const {
  std::string content(place.size, '\0');
  for (size_t at = 0; at < place.size;) {
    const ssize_t count = pread(file_.get(), &content[at], place.size - at, static_cast<off_t>(place.start + at));
    if (count <= 0) throw file_error("write to", folder_, "a temporary file there can't be read back");
    at += count;
  }
  return content;
}

}  // namespace farframe
