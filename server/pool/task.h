#pragma once

#include <functional>

#include "protocol/worker/channel.h"
#include "server/loop/async.h"

namespace farframe {

struct Result {
  Bytes content;
  message::Done about;
};
using Outcome = std::variant<Result, Error>;

// One file of a result that has many.
struct NamedFile {
  std::string name;  // Has no folder in it.
  Bytes content;
};

struct OpenedFile {
  Descriptor file;
  std::optional<std::string> asset_name;  // Set if it is a stored asset.
};

// Opens what a worker asks for, read-only, or throws an Error that says why not. The request is untrusted.
// It is cancelled, and not called again, once its task has ended or been dropped.
using FileOpener = std::function<Async<OpenedFile>(message::FileRequest)>;

// For an opener that may block the loop, as the command line's do.
inline FileOpener blocking_opener(std::function<OpenedFile(const message::FileRequest&)> open) {
  return [open = std::move(open)](message::FileRequest request) -> Async<OpenedFile> { co_return open(request); };
}

// A job and what its parent needs to see it through.
struct Task {
  message::Job job;
  std::shared_ptr<const Descriptor> input;
  FileOpener open_file;
  std::vector<std::string> assets;  // Those that it is likely to use. A worker that had them lately is preferred.
  bool yields = false;              // It gives way to other tasks. Whoever submits these limits their number.
};

}  // namespace farframe
