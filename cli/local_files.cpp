#include "cli/local_files.h"

#include <algorithm>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/store/files.h"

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

namespace {

Error outside_error() {
  return {ErrorCode::forbidden, "it lies outside the folder that may be read"};
}

fs::path resolve_within(const fs::path& root, const fs::path& path) {
  if (path.native().find('\0') != std::string::npos) throw outside_error();
  // Dots go first, or a way out and back in would show whether the folders on it exist.
  const fs::path plain = path.lexically_normal();
  std::error_code error;
  fs::path real = fs::weakly_canonical(plain, error);
  if (error) real = plain;
  if (!lies_within(real, root)) throw outside_error();
  // A link that is left leads nowhere, and saying so would tell what is missing outside.
  for (fs::path part = real; part.native().size() > root.native().size(); part = part.parent_path()) {
    if (fs::is_symlink(part, error)) throw outside_error();
  }
  return real;
}

}  // namespace

Descriptor open_within(const fs::path& root, const fs::path& path) {
  const fs::path real = resolve_within(root, path);
  Descriptor file(open(real.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW));
  if (!file) throw Error(ErrorCode::not_found, "{}", std::strerror(errno));
  // A folder on the way may have been swapped for a link meanwhile.
  std::error_code unknown;
  const fs::path opened = fs::read_symlink(fmt::format("/proc/self/fd/{}", file.get()), unknown);
  if (!unknown && !lies_within(opened, root)) throw outside_error();
  if (!fs::is_regular_file(real, unknown)) throw Error(ErrorCode::not_found, "it is not a file");
  return file;
}

std::vector<std::string> names_within(const fs::path& root, const fs::path& folder) {
  constexpr size_t most_entries = 200'000;
  std::vector<std::string> names;
  std::error_code error, ignored;
  for (fs::directory_iterator entry(resolve_within(root, folder), error), end;
       entry != end && names.size() < most_entries; entry.increment(error)) {
    names.push_back(entry->path().filename().native() + (entry->is_directory(ignored) ? "/" : ""));
  }
  std::ranges::sort(names);
  return names;
}

std::string join_zero_ended(const std::vector<std::string>& fields) {
  std::string text;
  for (const std::string& field : fields) text.append(field).push_back('\0');
  return text;
}

void ReadFiles::add(const Descriptor& file) {
  struct stat status {};
  if (fstat(file.get(), &status) == 0 && S_ISREG(status.st_mode)) identities_.emplace(status.st_dev, status.st_ino);
}

void ReadFiles::add(const fs::path& path) {
  add(Descriptor(open(path.c_str(), O_PATH | O_CLOEXEC)));
}

bool ReadFiles::contains(const fs::path& path) const {
  // Writing makes the missing folders, after which "new/../a.png" is "a.png".
  std::error_code ignored;
  for (const fs::path& spelling : {path, fs::weakly_canonical(fs::absolute(path, ignored), ignored)}) {
    struct stat status {};
    if (stat(spelling.c_str(), &status) == 0 && identities_.contains({status.st_dev, status.st_ino})) return true;
  }
  return false;
}

void ReadFiles::protect_from(const fs::path& output) const {
  if (output == "-" || !contains(output)) return;
  throw Error(ErrorCode::invalid_option,
              "\"{}\" is read as an input, and the output would overwrite it; choose another name", output.string());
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
  if (fs::is_symlink(path_, ignored) && fs::is_regular_file(path_, ignored)) {
    held_.emplace();
    return;
  }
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
  if (held_) {
    held_->append(bytes);
  } else {
    attempt([&] { write_all(file_.get(), bytes); });
  }
}

void OutputFile::finish() {
  if (held_) attempt([&] { write_all(open_path(path_, O_WRONLY | O_TRUNC).get(), *held_); });
  if (!temporary_.empty()) attempt([&] { fs::rename(temporary_, path_); });
  temporary_.clear();
}

void write_output(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.finish();
}

}  // namespace farframe
