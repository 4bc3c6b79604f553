#include "server/cli/local_files.h"

#include <algorithm>

#include <fcntl.h>
#include <unistd.h>

#include "renderer/scene/text.h"
#include "server/store/data_folder.h"

namespace farframe {

namespace fs = std::filesystem;

Error file_error(std::string_view verb, const fs::path& path, std::string_view cause) {
  return {ErrorCode::not_found, "can't {} \"{}\": {}", verb, path.string(), cause};
}

Descriptor open_regular_file(const fs::path& path) {
  // Opening a named pipe would otherwise wait for a writer.
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file) throw file_error("read", path, std::strerror(errno));
  if (!fs::is_regular_file(path)) throw file_error("read", path, "it is not a file");
  return file;
}

std::string read_to_end(const Descriptor& pipe) {
  std::string bytes;
  char block[1 << 16];
  while (const long count = check_call(TEMP_FAILURE_RETRY(read(pipe.get(), block, sizeof block)), "read"))
    bytes.append(block, count);
  return bytes;
}

bool lies_within(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

Descriptor open_companion(const fs::path& folder, const fs::path& name) {
  // Links are followed first, so that none leads out of the folder.
  std::error_code error;
  const fs::path root = fs::canonical(folder, error), path = fs::canonical(folder / name, error);
  if (error || !lies_within(path, root)) throw file_error("read", name, "it is not in the model's folder");
  return open_regular_file(path);
}

std::string list_folder(const fs::path& folder, const ListFilter& keeps) {
  constexpr size_t most_entries = 50000;
  std::string listing;
  std::vector<fs::path> folders{""};
  size_t entries = 0;
  std::error_code error;
  for (size_t i = 0; i < folders.size(); ++i) {
    for (fs::directory_iterator entry(folder / folders[i], error), end; entry != end && entries++ < most_entries;
         entry.increment(error)) {
      const fs::path name = folders[i] / entry->path().filename();
      const bool is_folder = entry->is_directory(error);
      if (keeps && !keeps(name.native(), is_folder)) continue;
      if (!is_folder) {
        listing.append(name.string()).push_back('\0');
      } else if (!entry->is_symlink(error)) {
        folders.push_back(name);
      }
    }
  }
  return listing;
}

namespace {

Descriptor open_input(const fs::path& path) {
  std::error_code ignored;
  if (path != "-" && !fs::is_fifo(path, ignored)) return open_regular_file(path);
  const Descriptor pipe(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return seal_bytes(read_to_end(pipe));
}

}  // namespace

Task local_task(const fs::path& input, OptionValues options) {
  auto file = std::make_shared<const Descriptor>(open_input(input));
  const auto open_file = [folder = fs::absolute(input).parent_path()](const message::FileRequest& request) {
    using enum message::FileRequest::Kind;
    std::string named = request.source;
    std::error_code ignored;
    if (!fs::exists(folder / named, ignored)) std::ranges::replace(named, '\\', '/');
    if (request.kind == source) return OpenedFile{open_regular_file(folder / named)};
    const fs::path beside = named.empty() ? folder : (folder / named).parent_path();
    return OpenedFile{request.kind == listing ? seal_bytes(list_folder(beside)) : open_companion(beside, request.path)};
  };
  return {{std::move(options), file_size(file->get()), input.filename()}, file, open_file};
}

template <class Step>
void OutputFile::attempt(const Step& step) const {
  try {
    step();
  } catch (const std::system_error& failure) {
    throw file_error("write", path_, failure.code().message());
  }
}

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  if (path_ == "-") {
    file_ = Descriptor(dup(STDOUT_FILENO));
    return;
  }
  std::error_code ignored;
  // Renaming onto a device or a link would replace it.
  const fs::file_status status = fs::symlink_status(path_, ignored);
  if (!fs::exists(status) || fs::is_regular_file(status))
    temporary_ = path_.parent_path() / fmt::format(".farframe-{}.tmp", getpid());
  attempt([&] {
    if (path_.has_parent_path()) fs::create_directories(path_.parent_path());
    file_ = open_path(temporary_.empty() ? path_ : temporary_, O_WRONLY | O_CREAT | O_TRUNC);
  });
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  attempt([&] { write_all(file_.get(), bytes); });
}

void OutputFile::finish() {
  if (!temporary_.empty()) attempt([&] { fs::rename(temporary_, path_); });
  temporary_.clear();
}

void write_output(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.finish();
}

}  // namespace farframe
