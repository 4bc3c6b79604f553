#pragma once

#include <filesystem>

#include "server/pool/task.h"

// The command line's side of a job: the user's own files.
namespace farframe {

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
