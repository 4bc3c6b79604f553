#include "cli/local_task.h"

#include <algorithm>

#include <fcntl.h>
#include <unistd.h>

namespace farframe {
namespace {

namespace fs = std::filesystem;

// Empty for a pipe, and for names such as /dev/stdin and /dev/fd/63, which stand for a descriptor.
fs::path folder_of_input(const fs::path& input) {
  std::error_code error;
  if (input == "-" || !fs::is_regular_file(input, error)) return {};
  const fs::path folder = fs::canonical(fs::absolute(input).parent_path(), error);
  return folder == "/dev" || lies_within(folder, "/proc") ? fs::path() : folder;
}

Descriptor open_input(const fs::path& path, ReadFiles& read) {
  std::error_code ignored;
  if (path != "-" && !fs::is_fifo(path, ignored)) {
    Descriptor file = open_regular_file(path);
    read.add(file);
    return file;
  }
  const Descriptor pipe(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  read.add(pipe);
  return seal_bytes(read_to_end(pipe));
}

// Answers a worker's requests for files.
class LocalOpener {
 public:
  LocalOpener(const fs::path& input, const fs::path& root, const OptionValues& options, ReadFiles& read)
      : folder_(folder_of_input(input)), root_(root.empty() ? folder_ : fs::canonical(root)), read_(read) {
    if (folder_.empty()) folder_ = root_;
    if (const auto given = options.find("environment"); given != options.end()) environment_ = given->second;
  }

  OpenedFile operator()(const message::FileRequest& request) const {
    const bool is_source = request.kind == message::FileRequest::Kind::source;
    if (is_source && !environment_.empty() && request.source == environment_) return noted(open_environment());
    try {
      return noted(open_named(request));
    } catch (const Error& error) {
      const std::string cause =
          fmt::format("{}{}", error.what(),
                      error.code() == ErrorCode::forbidden ? "; name a folder that holds it with --root" : "");
      if (!is_source) throw Error(error.code(), "{}", cause);
      throw file_error("read", request.source, cause);
    }
  }

 private:
  OpenedFile noted(Descriptor file) const {
    read_.add(file);
    return {std::move(file)};
  }

  // The user named this one, so it may lie anywhere.
  Descriptor open_environment() const {
    std::error_code ignored;
    const fs::path beside = folder_ / environment_;
    return open_regular_file(fs::exists(beside, ignored) ? beside : fs::path(environment_));
  }

  Descriptor open_named(const message::FileRequest& request) const {
    using enum message::FileRequest::Kind;
    if (root_.empty()) throw Error(ErrorCode::forbidden, "standard input or a pipe has no folder to read from");
    const fs::path named = place_of(request.source);
    if (request.kind == source) return open_within(root_, named);
    const fs::path path = (request.source.empty() ? folder_ : named.parent_path()) / request.path;
    return request.kind == listing ? seal_bytes(join_zero_ended(names_within(root_, path))) : open_within(root_, path);
  }

  // A backslash parts folders, unless a file has it in its name.
  fs::path place_of(std::string source) const {
    if (source.find('\\') == std::string::npos) return folder_ / source;
    try {
      open_within(root_, folder_ / source);
    } catch (const Error&) {
      std::ranges::replace(source, '\\', '/');
    }
    return folder_ / source;
  }

  fs::path folder_, root_;
  std::string environment_;
  ReadFiles& read_;
};

}  // namespace

Task local_task(const fs::path& input, const fs::path& root, OptionValues options, ReadFiles& read) {
  const auto file = std::make_shared<const Descriptor>(open_input(input, read));
  const LocalOpener opener(input, root, options, read);
  return {{std::move(options), file_size(file->get()), input.filename()}, file, blocking_opener(opener)};
}

}  // namespace farframe
