#pragma once

#include <filesystem>
#include <set>

#include "server/pool/task.h"

// The command line's side of a job: the user's own files.
namespace farframe {

// As in: can't read "a.stl": Permission denied.
Error file_error(std::string_view verb, const std::filesystem::path& path, std::string_view cause);
// Whether `path` is `folder` or under it, going by their spelling alone.
bool lies_within(const std::filesystem::path& path, const std::filesystem::path& folder);

Descriptor open_regular_file(const std::filesystem::path& path);
std::string read_to_end(const Descriptor& pipe);

// These two throw `forbidden` for a path that leads out of `root`, which is canonical, even through a link. That error
// is the same whether or not anything is there. No error repeats the path.
Descriptor open_within(const std::filesystem::path& root, const std::filesystem::path& path);
// The names in a folder, in order. Those of folders end in "/".
std::vector<std::string> names_within(const std::filesystem::path& root, const std::filesystem::path& folder);

// Each field is ended by a zero byte.
std::string join_zero_ended(const std::vector<std::string>& fields);

// The files that a command has read, whatever names they go by.
class ReadFiles {
 public:
  void add(const Descriptor& file);
  void add(const std::filesystem::path& path);
  bool contains(const std::filesystem::path& path) const;
  // Throws `invalid_option` if writing to `output` would replace one of them.
  void protect_from(const std::filesystem::path& output) const;

 private:
  std::set<std::pair<uint64_t, uint64_t>> identities_;  // Device and inode.
};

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
  std::optional<std::string> held_;  // For a link to a file, which is written through and so only at the end.
};

void write_output(const std::filesystem::path& path, std::string_view bytes);

}  // namespace farframe
