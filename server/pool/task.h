#pragma once

#include <functional>

#include "protocol/worker/channel.h"

namespace farframe {

struct Result {
  Bytes content;
  message::Done about;
};
using Outcome = std::variant<Result, Error>;

// Opens what a worker asks for, read-only, or throws an Error that says why not. The request is untrusted.
using FileOpener = std::function<Descriptor(const message::FileRequest&)>;

// A job and what its parent needs to see it through.
struct Task {
  message::Job job;
  std::shared_ptr<const Descriptor> input;
  FileOpener open_file;
  std::function<void(Outcome)> finish;  // Called once, unless the task is dropped first.
};

}  // namespace farframe
