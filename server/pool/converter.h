#pragma once

#include "server/loop/async.h"
#include "server/pool/worker_process.h"

namespace farframe {

// Where the converter's program lies, if it is installed: at a fixed place from this one.
std::filesystem::path converter_program();

// Gives the meshes of a stored CAD file, as a sealed file: those that it has kept, or else what `convert` gives.
using ConversionCache = std::function<Async<Descriptor>(
    message::Convert request, std::shared_ptr<const Descriptor> file, std::function<Async<Descriptor>()> convert)>;

// Answers one worker's Convert messages, through a second process that has Open CASCADE loaded. That starts when the
// first CAD file comes, and stays for the next. If it dies or takes too long, only the file in hand fails.
class Converter {
 public:
  struct Config {
    WorkerFlags flags;
    message::Setup setup;
    double timeout;                // Seconds.
    const ConversionCache& cache;  // It may be empty.
    std::function<void()> on_work;
    std::function<void()> on_misuse;  // It must lead to this object's end, but not at once.
  };

  // `socket` leads to the worker.
  Converter(EventLoop& loop, Descriptor socket, Config config);

  bool is_busy() const { return answering_.is_running(); }
  size_t memory_in_use() const { return process_ ? process_->memory_in_use() : 0; }

 private:
  void read_request();
  Async<> answer(message::Convert request, std::shared_ptr<const Descriptor> file);
  Async<Descriptor> convert(message::Convert request, std::shared_ptr<const Descriptor> file);
  void start();
  void fail(Error reason);

  EventLoop& loop_;
  Config config_;
  Channel worker_;
  std::optional<ReadWatcher> watcher_;
  std::unique_ptr<WorkerProcess> process_;
  std::function<void(Channel::Received)> on_reply_;  // Set while the process has a file.
  Timer time_limit_;
  Async<> answering_;
};

}  // namespace farframe
