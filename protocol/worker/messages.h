#pragma once

#include <tuple>
#include <variant>

#include "protocol/options.h"
#include "protocol/worker/confinement.h"

// What a worker and its parent say to each other. Large things travel beside a message, as a file descriptor.
namespace farframe::message {

// The most asset ids that a message may list.
constexpr size_t most_assets = 1024;

// To the worker.

// The first message.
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

// For live streams. The parent asks for one thing at a time, and any answer may be Failed instead.

// A client's message: `text`, or else the first `size` bytes of the file that comes with it. Answered by StreamTaken.
struct StreamInput {
  uint64_t stream = 0;
  OptionValues options;
  double last_seq = -1;
  bool is_replay = false;  // Another worker has accepted and answered it before.
  std::string text;
  size_t size = 0;
  size_t ready_budget = 0;
  bool is_pick = false;
  bool more_follow = false;  // So the scene need not be read yet.

  auto fields() {
    return std::tie(stream, options, last_seq, is_replay, text, size, ready_budget, is_pick, more_follow);
  }
};

struct StreamTaken {
  enum class Effect { refused, none, scene, camera, resize, patch };

  Effect effect = Effect::refused;
  double seq = 0;
  OptionValues options;  // As the message left them.
  std::string reply;     // For the client, unless it is empty.

  auto fields() { return std::tie(effect, seq, options, reply); }
};

// Answered by StreamFrame.
struct StreamDraw {
  uint64_t stream = 0;
  bool is_final = false;
  // These are for a draft.
  size_t most_pixels = SIZE_MAX;
  int quality = 80;
  float most_error = 0.5f;  // Of simplified geometry, in the frame's pixels.
  bool may_trace = true;

  auto fields() { return std::tie(stream, is_final, most_pixels, quality, most_error, may_trace); }
};

// Asks for the request under way to be answered soon, by StreamUnfinished if need be. It has no answer of its own.
struct StreamInterrupt {
  auto fields() { return std::tie(); }
};

// The same request must be sent again. Others may come first.
struct StreamUnfinished {
  enum class State {
    loading,    // A model goes on loading meanwhile.
    suspended,  // The picture goes on from where it is, unless its scene changes first.
    abandoned,  // The final picture starts afresh, since a worker holds only one that is suspended.
  };

  State state = State::abandoned;

  auto fields() { return std::tie(state); }
};

// Comes with the image.
struct StreamFrame {
  int width = 0, height = 0;
  double milliseconds = 0;
  bool is_traced = false;
  Warnings warnings;

  auto fields() { return std::tie(width, height, milliseconds, is_traced, warnings); }
};

// Answered by Done, with a `scene` message that stands for all the changes so far.
struct StreamSnapshot {
  uint64_t stream = 0;

  auto fields() { return std::tie(stream); }
};

// Answered by Done, or by Failed with `not_found` if the scene names one of these deleted assets.
struct StreamCheck {
  uint64_t stream = 0;
  std::vector<std::string> assets;

  auto fields() { return std::tie(stream, assets); }
};

// Answered by Done.
struct StreamEnd {
  std::vector<uint64_t> streams;

  auto fields() { return std::tie(streams); }
};

using Any = std::variant<Job, FileReply, PartReply, Ready, FileRequest, Part, Done, Failed, StreamInput, StreamTaken,
                         StreamDraw, StreamInterrupt, StreamFrame, StreamSnapshot, StreamEnd, Setup, Forget, Paused,
                         StreamUnfinished, StreamCheck>;

std::string encode(Any message);
// The bytes are untrusted. Throws if they are malformed.
Any decode(std::string_view bytes);

}  // namespace farframe::message
