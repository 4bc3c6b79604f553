#pragma once

#include <filesystem>
#include <optional>

#include "base/error.h"

namespace farframe {

// A folder that was given as an input, or the one that a lone file lies in.
struct Root {
  std::filesystem::path folder;  // Canonical.
  std::string as_given;          // Empty, or ends in "/".
  bool is_whole = false;
};

enum class Status { waiting, drawn, unchanged, failed, unsupported, passed_over };

// A model, or something else that the summary has to mention.
struct Item {
  std::string shown_name() const { return root->as_given + path; }
  std::filesystem::path file() const { return root->folder / path; }
  void refuse(Status why, Error cause) {
    status = why;
    error = std::move(cause);
  }

  std::shared_ptr<const Root> root;
  std::string path;  // In the root.
  std::string stem;  // Its pictures' path in the output folder, less their suffixes.
  Status status = Status::waiting;
  std::optional<Error> error;
  std::optional<size_t> size;
  std::string facts;  // As JSON text, which takes a fraction of the memory of its values.
};

}  // namespace farframe
