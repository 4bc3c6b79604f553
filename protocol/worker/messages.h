#pragma once

#include <tuple>
#include <variant>

#include "protocol/options.h"

// What a worker and its parent say to each other. Large things travel beside a message, as a file descriptor.
namespace farframe::message {

// To the worker.

// Comes with the input file.
struct Job {
  enum class Kind {
    render,
    inspect,  // The result is the input's facts, as JSON.
  };

  OptionValues options;
  size_t input_size = 0;
  std::string input_path;  // For the parent to find companions by. Empty for an upload.
  std::string asset;       // The input's id, if it is stored. `input_path` is then the name it was stored under.
  Kind kind = Kind::render;
  size_t ready_budget = 0;  // Bytes that the worker may spend on keeping stored assets ready to draw.

  auto fields() { return std::tie(options, input_size, input_path, asset, kind, ready_budget); }
};

// Answers a FileRequest. It comes with the file, or else says why not.
struct FileReply {
  std::string refusal;
  bool is_asset = false;  // Its content never changes, so the worker may keep what it makes of it.
  std::string asset_name;

  auto fields() { return std::tie(refusal, is_asset, asset_name); }
};

// Answers a Part, once the parent has room for another.
struct PartReply {
  bool wants_more = true;

  auto fields() { return std::tie(wants_more); }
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

// Comes with one file of a result that has many. The worker then waits for a PartReply.
struct Part {
  std::string name;

  auto fields() { return std::tie(name); }
};

// Comes with the result, which is empty if it went as parts.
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

using Any = std::variant<Job, FileReply, PartReply, Ready, FileRequest, Part, Done, Failed>;

std::string encode(Any message);
// The bytes are untrusted. Throws if they are malformed.
Any decode(std::string_view bytes);

}  // namespace farframe::message
