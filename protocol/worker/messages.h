#pragma once

#include <tuple>
#include <variant>

#include "protocol/options.h"

// What a worker and its parent say to each other. Large things travel beside a message, as a file descriptor.
namespace farframe::message {

// To the worker.

// Comes with the input file.
struct Job {
  OptionValues options;
  size_t input_size = 0;
  std::string input_path;  // For the parent to find companions by. Empty for an upload.

  auto fields() { return std::tie(options, input_size, input_path); }
};

// Answers a FileRequest. It comes with the file, or else says why not.
struct FileReply {
  std::string refusal;

  auto fields() { return std::tie(refusal); }
};

// From the worker.

struct Ready {
  std::string backend, device, version;

  auto fields() { return std::tie(backend, device, version); }
};

struct FileRequest {
  enum class Kind {
    source,     // What a scene names: `source` is an asset id or a path.
    companion,  // `path`, in the folder of the model `source`. An empty `source` is the job's input.
    listing,    // The paths in that folder, each ended by a zero byte.
  };

  Kind kind = Kind::source;
  std::string source, path;

  auto fields() { return std::tie(kind, source, path); }
};

// Comes with the result.
struct Done {
  std::string media_type;
  Warnings warnings;
  std::vector<std::pair<std::string, double>> timings;  // Milliseconds, by stage.

  auto fields() { return std::tie(media_type, warnings, timings); }
};

struct Failed {
  Error error{ErrorCode::render_failed, ""};

  auto fields() { return std::tie(error); }
};

using Any = std::variant<Job, FileReply, Ready, FileRequest, Done, Failed>;

std::string encode(Any message);
// The bytes are untrusted. Throws if they are malformed.
Any decode(std::string_view bytes);

}  // namespace farframe::message
