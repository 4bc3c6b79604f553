#pragma once

#include <tuple>
#include <variant>

#include "protocol/options.h"
#include "protocol/worker/confinement.h"
#include "protocol/worker/stream_messages.h"

// What a worker and its parent say to each other. Large things travel beside a message, as a file descriptor.
namespace farframe::message {

// The most asset ids that a message may list.
constexpr size_t most_assets = 1024;

// To the worker.

// The first message. A worker's comes with a second socket, for Convert.
struct Setup {
  size_t threads = 1;
  size_t memory_limit = SIZE_MAX;
  bool is_confined = true;
  std::string data_folder;          // Empty if there is none.
  std::string backend, visibility;  // As the flags of those names.

  auto fields() { return std::tie(threads, memory_limit, is_confined, data_folder, backend, visibility); }
};

// Comes with the input file.
struct Job {
  enum class Kind {
    render,
    inspect,  // The result is the input's facts, as JSON.
    parts,    // The same, with a model's parts and measures.
  };

  OptionValues options;
  size_t input_size = 0;
  std::string input_path;  // For the parent to find companions by. Empty for an upload.
  std::string asset;       // The input's id, if it is stored. `input_path` is then the name it was stored under.
  Kind kind = Kind::render;
  size_t ready_budget = 0;  // Bytes that the worker may spend on keeping stored assets ready to draw.
  size_t parts_taken = 0;   // Before it was paused. If there are any, its Paused message follows this one.

  auto fields() { return std::tie(options, input_size, input_path, asset, kind, ready_budget, parts_taken); }
};

// Answers a FileRequest. It comes with the file, or else says why not.
struct FileReply {
  std::string refusal;
  bool is_asset = false;  // Its content never changes, so the worker may keep what it makes of it.
  std::string asset_name;
  ErrorCode code = ErrorCode::not_found;  // Of the refusal.

  auto fields() { return std::tie(refusal, is_asset, asset_name, code); }
};

// Answers a Part, once the parent has room for another.
struct PartReply {
  enum class Next { more, pause, stop };

  Next next = Next::more;

  auto fields() { return std::tie(next); }
};

// Has an idle worker drop its ready copies of assets that were deleted. It has no answer.
struct Forget {
  std::vector<std::string> assets;

  auto fields() { return std::tie(assets); }
};

// From the worker.

struct Ready {
  std::string backend, device, version;
  Confinement confinement;

  auto fields() { return std::tie(backend, device, version, confinement); }
};

struct FileRequest {
  enum class Kind {
    source,     // What a scene names: `source` is an asset id or a path.
    companion,  // `path`, in the folder of the model `source`. An empty `source` is the job's input.
    listing,    // The names in the folder `path` there, each ended by a zero byte. A folder's ends in "/".
  };

  Kind kind = Kind::source;
  std::string source, path;

  auto fields() { return std::tie(kind, source, path); }
};

// Comes with a CAD file, which a converter meshes. The worker sends it on its second socket, at any time and from any
// thread, and the parent passes it on. It is answered by Done, with the meshes, or by Failed.
struct Convert {
  std::string format;
  bool with_measures = false;
  std::string asset;  // The stored asset that the file is, or is a part of. Otherwise empty.

  auto fields() { return std::tie(format, with_measures, asset); }
};

// Comes with one file of a result that has many. The worker then waits for a PartReply.
struct Part {
  std::string name;
  bool is_last = false;

  auto fields() { return std::tie(name, is_last); }
};

// Ends a job that was told to pause. It comes with whatever else any worker needs in order to go on with the job.
struct Paused {
  Warnings warnings;

  auto fields() { return std::tie(warnings); }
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

using Any = std::variant<Job, FileReply, PartReply, Ready, FileRequest, Part, Done, Failed, StreamInput, StreamTaken,
                         StreamDraw, StreamInterrupt, StreamFrame, StreamSnapshot, StreamEnd, Setup, Forget, Paused,
                         StreamUnfinished, StreamCheck, Convert>;

std::string encode(Any message);
// The bytes are untrusted. Throws if they are malformed.
Any decode(std::string_view bytes);

}  // namespace farframe::message
