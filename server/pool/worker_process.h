#pragma once

#include <filesystem>

#include <sys/types.h>

#include "protocol/worker/channel.h"
#include "server/loop/event_loop.h"

namespace farframe {

struct WorkerFlags {
  std::string backend = "auto";
  std::string visibility = "auto";
  int niceness = 0;  // How far its priority is below its parent's.
  bool is_unconfined = false;
  std::string data_folder;  // Which it must not be able to read.
};

// A worker reads strangers' files, so it gets what drivers and tools need and none of the server's secrets.
std::vector<char*> worker_environment();

// Forks the process that the next WorkerProcess will be, which spares it the loading of every library a second time.
// The fork has a copy of this process's memory, less the environment that is not a worker's. So call this first thing,
// before there is a thread or a secret in that memory.
void fork_first_worker(void (*run_worker)());

// A running worker. Destroying it kills the process. The callbacks may destroy it.
class WorkerProcess {
 public:
  struct Exit {
    std::string cause;  // As in "the worker ...".
    bool lost_a_message;
  };
  using OnMessage = std::function<void(Channel::Received)>;
  using OnExit = std::function<void(const Exit&)>;

  // Without a `program`, it is this one's "worker" command.
  WorkerProcess(EventLoop& loop, const WorkerFlags& flags, OnMessage on_message, OnExit on_exit,
                const std::filesystem::path& program = {});
  ~WorkerProcess();

  // A worker that can't be reached is killed.
  void send(message::Any message, int file = -1);
  void kill();
  // Bytes of its own, leaving out shared libraries and mapped input.
  size_t memory_in_use() const;

 private:
  void read();
  int reap();

  pid_t pid_ = 0;
  Channel channel_;
  ReadWatcher watcher_;
  OnMessage on_message_;
  OnExit on_exit_;
};

}  // namespace farframe
