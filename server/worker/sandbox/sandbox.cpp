#include "server/worker/sandbox/sandbox.h"

#include <algorithm>
#include <csignal>

#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/descriptor.h"

namespace farframe {
namespace {

// The parent holds resident memory to the limit itself. The kernel counts what is mapped but never touched too, such as
// each thread's stack, so its limit is a looser one, for growth that is quicker than the parent's watch.
size_t most_mapped(const SandboxPlan& plan) {
  constexpr size_t beyond_any_machine = size_t{1} << 44, for_drivers = 512 << 20, for_a_thread = 64 << 20;
  return 2 * std::min(plan.memory_limit, beyond_any_machine) + for_drivers + plan.threads * for_a_thread;
}

void limit_memory(const SandboxPlan& plan) {
  // AddressSanitizer maps terabytes.
  if (is_sanitized) return;
  rlimit limit{};
  getrlimit(RLIMIT_DATA, &limit);
  limit.rlim_cur = limit.rlim_max = std::min<rlim_t>(limit.rlim_cur, most_mapped(plan));
  setrlimit(RLIMIT_DATA, &limit);
}

// Root may need its capabilities to read the folders that it was asked to.
void drop_capabilities(bool reads_folders) {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  __user_cap_data_struct held[2]{};
  syscall(SYS_capget, &header, held);
  const uint32_t kept = reads_folders ? held[0].permitted & (1 << CAP_DAC_OVERRIDE | 1 << CAP_DAC_READ_SEARCH) : 0;
  const __user_cap_data_struct wanted[2]{{kept, kept, 0}};
  syscall(SYS_capset, &header, wanted);
}

bool is_refused(long result) {
  return result < 0 && (errno == EPERM || errno == EACCES || errno == ENOSYS);
}

bool refuses_to_open(const std::filesystem::path& path) {
  return is_refused(Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC)).get());
}

bool refuses_socket(int family, int kind) {
  return is_refused(Descriptor(socket(family, kind, 0)).get());
}

// Each of these calls is malformed, so where it is allowed it fails with another errno.
bool refuses_programs() {
  char* none[] = {nullptr};
  return is_refused(syscall(SYS_execve, "", none, none)) && is_refused(syscall(SYS_clone, CLONE_SIGHAND, 0, 0, 0, 0));
}

bool refuses_other_processes() {
  const pid_t parent = getppid();
  const std::filesystem::path about = "/proc/" + std::to_string(parent);
  const iovec nowhere{nullptr, 1};
  return is_refused(kill(parent, 0)) && is_refused(ptrace(PTRACE_PEEKDATA, parent, nullptr, nullptr)) &&
         is_refused(syscall(SYS_process_vm_readv, parent, &nowhere, 1, &nowhere, 1, 0)) &&
         refuses_to_open(about / "mem") && refuses_to_open(about / "environ") && refuses_to_open(about / "cmdline");
}

bool can_map(size_t size, int access) {
  void* start = mmap(nullptr, size, access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return start != MAP_FAILED && munmap(start, size) == 0;
}

}  // namespace

void enter_sandbox(const SandboxPlan& plan) {
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  limit_memory(plan);
  drop_capabilities(!plan.readable.empty());
  restrict_file_access(plan);
  plan.opens_files() ? deny_dangerous_calls() : allow_only_computing();
}

Confinement probe_sandbox(const SandboxPlan& plan) {
  return {.no_network = refuses_socket(AF_INET, SOCK_STREAM) && refuses_socket(AF_INET6, SOCK_DGRAM) &&
                        refuses_socket(AF_UNIX, SOCK_DGRAM) && is_refused(syscall(SYS_connect, -1, nullptr, 0)),
          .no_programs = refuses_programs(),
          .no_data_folder = refuses_to_open(plan.hidden.empty() ? "/" : plan.hidden),
          .no_other_processes = refuses_other_processes(),
          .memory_limit = !can_map(most_mapped(plan), PROT_READ | PROT_WRITE),
          // A container's own filter would show in PR_GET_SECCOMP too, but only ours refuses this harmless call.
          .has_seccomp = is_refused(setpgid(0, -1)),
          // Nothing but the allow-list has a reason to refuse getuid.
          .has_allow_list = is_refused(syscall(SYS_getuid)) && !can_map(1, PROT_READ | PROT_EXEC),
          .landlock_version = landlock_in_force()};
}

}  // namespace farframe
