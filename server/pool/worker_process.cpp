#include "server/pool/worker_process.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fstream>

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace farframe {

namespace {

bool is_for_workers(std::string_view variable) {
  constexpr std::string_view kept[] = {"HOME=", "PATH=",   "XDG_CACHE_HOME=", "LD_",    "EGL_",     "__EGL_",
                                       "__GL",  "__NV",    "LIBGL_",          "MESA_",  "GALLIUM_", "LP_",
                                       "DRI_",  "NVIDIA_", "ASAN_",           "UBSAN_", "LSAN_"};
  return std::ranges::any_of(kept, [&](std::string_view prefix) { return variable.starts_with(prefix); });
}

struct Started {
  pid_t pid = 0;
  Descriptor socket;
};

Started forked_worker;

Started spawn_worker(const std::filesystem::path& program) {
  auto [own_end, socket] = Channel::make_pair();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, socket.get(), Channel::worker_descriptor);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  // Asio's sockets would stay open across exec.
  posix_spawn_file_actions_addclosefrom_np(&actions, Channel::worker_descriptor + 1);
  // In a process group of its own, Ctrl-C reaches only the parent, which winds down in order.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  const std::string name = program.empty() ? "farframe" : program.filename().string();
  const char* arguments[] = {name.c_str(), program.empty() ? "worker" : nullptr, nullptr};
  pid_t pid = 0;
  const int failure = posix_spawn(&pid, program.empty() ? "/proc/self/exe" : program.c_str(), &actions, &attributes,
                                  const_cast<char**>(arguments), worker_environment().data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw Error(ErrorCode::unavailable, "can't start a worker: {}", std::strerror(failure));
  return {pid, std::move(own_end)};
}

// Leaves a fork as spawn_worker leaves a new program.
void part_from_parent(int socket) {
  dup2(socket, Channel::worker_descriptor);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  closefrom(Channel::worker_descriptor + 1);
  setpgid(0, 0);
  char** kept = environ;
  for (char** variable = environ; *variable; ++variable) {
    if (is_for_workers(*variable)) {
      *kept++ = *variable;
    } else {
      explicit_bzero(*variable, std::strlen(*variable));
    }
  }
  *kept = nullptr;
}

Descriptor start_worker(const std::filesystem::path& program, int niceness, pid_t& pid) {
  Started started = forked_worker.socket && program.empty() ? std::move(forked_worker) : spawn_worker(program);
  pid = started.pid;
  // Each thread has a priority of its own, and the group reaches any that have already started.
  if (niceness > 0) setpriority(PRIO_PGRP, pid, getpriority(PRIO_PROCESS, 0) + niceness);
  return std::move(started.socket);
}

}  // namespace

std::vector<char*> worker_environment() {
  static char huge_pages[] = "GLIBC_TUNABLES=glibc.malloc.hugetlb=1";
  std::vector<char*> variables{huge_pages};
  for (char** variable = environ; *variable; ++variable) {
    if (is_for_workers(*variable)) variables.push_back(*variable);
  }
  variables.push_back(nullptr);
  return variables;
}

void fork_first_worker(void (*run_worker)()) {
  const auto [own_end, socket] = Channel::make_pair();
  const pid_t pid = fork();
  if (pid == 0) {
    part_from_parent(socket.get());
    run_worker();
  }
  // The socket must not take the place of a standard stream that is closed.
  if (pid > 0) forked_worker = {pid, Descriptor(fcntl(own_end.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1))};
}

WorkerProcess::WorkerProcess(EventLoop& loop, const WorkerFlags& flags, OnMessage on_message, OnExit on_exit,
                             const std::filesystem::path& program)
    : channel_(start_worker(program, flags.niceness, pid_)),
      watcher_(loop, channel_.descriptor(), [this] { read(); }),
      on_message_(std::move(on_message)),
      on_exit_(std::move(on_exit)) {
  fcntl(channel_.descriptor(), F_SETFL, O_NONBLOCK);
}

WorkerProcess::~WorkerProcess() {
  reap();
}

void WorkerProcess::send(message::Any message, int file) {
  if (!channel_.send(std::move(message), file)) kill();
}

void WorkerProcess::kill() {
  if (pid_ != 0) ::kill(pid_, SIGKILL);
}

size_t WorkerProcess::memory_in_use() const {
  size_t mapped = 0, resident = 0, shared = 0;
  std::ifstream(fmt::format("/proc/{}/statm", pid_)) >> mapped >> resident >> shared;
  return (resident - shared) * sysconf(_SC_PAGESIZE);
}

void WorkerProcess::read() {
  std::optional<Channel::Received> received;
  try {
    received = channel_.receive();
  } catch (const std::exception&) {
    return kill();
  }
  // Each callback is called through a copy, since it may destroy this object.
  if (received) return OnMessage(on_message_)(std::move(*received));
  if (!channel_.has_ended()) return;
  const int status = reap();
  const Exit exit{WIFSIGNALED(status)
                      ? fmt::format("was ended by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)))
                      : fmt::format("exited with status {}", WEXITSTATUS(status)),
                  channel_.lost_a_message()};
  const OnExit on_exit = on_exit_;
  on_exit(exit);
}

int WorkerProcess::reap() {
  int status = 0;
  kill();
  if (const pid_t pid = std::exchange(pid_, 0)) TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
  return status;
}

}  // namespace farframe
