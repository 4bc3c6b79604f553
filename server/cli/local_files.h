#pragma once

#include <filesystem>

#include "server/pool/task.h"

// The command line's side of a job: the user's own files.
namespace farframe {

// As in: can't read "a.stl": Permission denied.
Error file_error(std::string_view verb, const std::filesystem::path& path, std::string_view cause);
// Whether `path` is `folder` or under it, going by their spelling alone.
bool lies_within(const std::filesystem::path& path, const std::filesystem::path& folder);

Descriptor open_regular_file(const std::filesystem::path& path);
// Refuses what does not lie in or under `folder`.
Descriptor open_companion(const std::filesystem::path& folder, const std::filesystem::path& name);
std::string read_to_end(const Descriptor& pipe);

// The paths of the files under a folder, each ended by a zero byte. Nearer files come first, and a folder such as a
// whole home is not walked to its end.
using ListFilter = std::function<bool(std::string_view path, bool is_folder)>;
std::string list_folder(const std::filesystem::path& folder, const ListFilter& keeps = nullptr);

// A task that reads `input`, or standard input for "-". A scene may name any file, by a path relative to its own.
// A model's companions must lie in or under its folder.
Task local_task(const std::filesystem::path& input, OptionValues options);

// A file that appears whole, when it is finished, or not at all. "-" is standard output.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  ~OutputFile();

  void write(std::string_view bytes);
  void finish();

 private:
  template <class Step>
  void attempt(const Step& step) const;

  std::filesystem::path path_, temporary_;
  Descriptor file_;
};

void write_output(const std::filesystem::path& path, std::string_view bytes);

}  // namespace farframe
