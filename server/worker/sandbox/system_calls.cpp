#include <cerrno>
#include <initializer_list>
#include <memory>

#include <fcntl.h>
#include <linux/sockios.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "server/worker/sandbox/sandbox.h"

namespace farframe {
namespace {

// A name that this processor lacks is passed over.
class Filter {
 public:
  explicit Filter(uint32_t usual_action = SCMP_ACT_ALLOW) : rules_(seccomp_init(usual_action), seccomp_release) {}

  void allow(std::initializer_list<const char*> names) {
    for (const char* name : names) add(SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(name));
  }
  void allow_if(const char* name, std::initializer_list<scmp_arg_cmp> tests) {
    add(SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(name), tests);
  }
  void deny(std::initializer_list<const char*> names, int error = EPERM) {
    for (const char* name : names) deny_number(seccomp_syscall_resolve_name(name), error);
  }
  void deny_number(int number, int error) { add(SCMP_ACT_ERRNO(error), number); }
  void deny_if(const char* name, scmp_arg_cmp test) {
    add(SCMP_ACT_ERRNO(EPERM), seccomp_syscall_resolve_name(name), {test});
  }

  void load() {
    seccomp_attr_set(rules_.get(), SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ERRNO(ENOSYS));
    seccomp_attr_set(rules_.get(), SCMP_FLTATR_CTL_TSYNC, 1);
    // Kernels before 5.16 would otherwise turn off speculative stores, which slows all drawing.
    seccomp_attr_set(rules_.get(), SCMP_FLTATR_CTL_SSB, 1);
    seccomp_load(rules_.get());
  }

 private:
  void add(uint32_t action, int number, std::initializer_list<scmp_arg_cmp> tests = {}) {
    if (number >= 0) seccomp_rule_add_array(rules_.get(), action, number, tests.size(), tests.begin());
  }

  std::unique_ptr<void, void (*)(void*)> rules_;
};

// The kernel ignores the upper half of an int, so the mask must too.
scmp_arg_cmp is(unsigned argument, uint32_t value, uint32_t mask = UINT32_MAX) {
  return {argument, SCMP_CMP_MASKED_EQ, mask, value};
}

scmp_arg_cmp is_not(unsigned argument, uint32_t value) {
  return {argument, SCMP_CMP_NE, value, 0};
}

// Drivers may make local sockets, which then lead nowhere. A datagram needs no connection, so those are refused.
void deny_network(Filter& filter) {
  constexpr uint32_t kind_mask = 0xf;
  for (const char* name : {"socket", "socketpair"}) {
    filter.deny_if(name, is_not(0, AF_UNIX));
    for (const uint32_t kind : {SOCK_DGRAM, SOCK_RAW}) filter.deny_if(name, is(1, kind, kind_mask));
  }
  filter.deny({"connect", "accept", "accept4", "socketcall"});
}

void deny_programs(Filter& filter) {
  filter.deny({"execve", "execveat", "fork", "vfork"});
  filter.deny_if("clone", is(0, 0, CLONE_THREAD));
  // Their flags are out of a filter's sight. The C library then falls back on the older calls.
  filter.deny({"clone3", "openat2"}, ENOSYS);
}

void deny_other_processes(Filter& filter) {
  const auto self = static_cast<uint32_t>(getpid());
  filter.deny({"ptrace",
               "process_vm_readv",
               "process_vm_writev",
               "process_madvise",
               "pidfd_open",
               "pidfd_getfd",
               "pidfd_send_signal",
               "tkill",
               "setpgid",
               "shmget",
               "shmat",
               "shmctl",
               "msgget",
               "msgsnd",
               "msgrcv",
               "msgctl",
               "semget",
               "semop",
               "semtimedop",
               "semctl",
               "mq_open",
               "mq_unlink"});
  for (const char* name : {"kill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo"})
    filter.deny_if(name, is_not(0, self));
  filter.deny_if("prlimit64", is_not(0, 0));
  filter.deny_if("prctl", is(0, PR_SET_PDEATHSIG));
  // A descriptor can be told whom to signal, and standard error may be a terminal, which can be typed into.
  for (const uint32_t command : {F_SETOWN, F_SETOWN_EX}) filter.deny_if("fcntl", is(1, command));
  for (const uint32_t request : {FIOSETOWN, SIOCSPGRP, TIOCSTI, TIOCLINUX, TIOCSPGRP})
    filter.deny_if("ioctl", is(1, request));
}

void deny_what_landlock_allows(Filter& filter) {
  filter.deny({"chmod",
               "fchmod",
               "fchmodat",
               "chown",
               "fchown",
               "lchown",
               "fchownat",
               "utime",
               "utimes",
               "futimesat",
               "utimensat",
               "setxattr",
               "lsetxattr",
               "fsetxattr",
               "removexattr",
               "lremovexattr",
               "fremovexattr",
               "truncate",
               "inotify_add_watch",
               "fanotify_init",
               "open_by_handle_at"});
  // fchmodat2, setxattrat, removexattrat and file_setattr are newer than Debian 12's libseccomp.
  for (const int number : {452, 463, 466, 469}) filter.deny_number(number, ENOSYS);
  // Before Linux 6.2, this empties a file that Landlock only lets be read.
  filter.deny_if("open", is(1, O_RDONLY | O_TRUNC, O_ACCMODE | O_TRUNC));
  filter.deny_if("openat", is(2, O_RDONLY | O_TRUNC, O_ACCMODE | O_TRUNC));
}

void allow_memory(Filter& filter) {
  filter.allow({"brk", "munmap", "mremap", "madvise"});
  filter.allow_if("mmap", {is(2, 0, PROT_EXEC), is(3, MAP_PRIVATE, MAP_TYPE)});
  filter.allow_if("mprotect", {is(2, 0, PROT_EXEC)});
}

void allow_threads(Filter& filter) {
  // The C library ends the process if a new thread is refused rseq, which the first one has.
  filter.allow({"futex", "set_robust_list", "rseq", "sched_yield", "sched_getaffinity", "gettid", "exit"});
  filter.allow_if("clone", {is(0, CLONE_THREAD, CLONE_THREAD)});
  // To each of these, 0 is the caller.
  filter.allow_if("sched_setaffinity", {is(0, 0)});
  filter.allow_if("setpriority", {is(0, PRIO_PROCESS), is(1, 0)});
  filter.allow_if("prlimit64", {is(0, 0), {2, SCMP_CMP_EQ, 0, 0}});
}

// The parent's socket, standard error, the files that the parent sends, and memory in which to answer.
void allow_descriptors(Filter& filter) {
  filter.allow({"sendmsg", "recvmsg", "poll", "ppoll", "write", "writev", "close", "memfd_create", "fstat"});
  for (const uint32_t command : {F_ADD_SEALS, F_GET_SEALS}) filter.allow_if("fcntl", {is(1, command)});
  // This is fstat, in glibc 2.33 to 2.38.
  filter.allow_if("newfstatat", {is(3, AT_EMPTY_PATH)});
}

void allow_own_process(Filter& filter) {
  filter.allow({"clock_gettime", "gettimeofday", "clock_nanosleep", "nanosleep", "restart_syscall", "getrandom",
                "sysinfo", "getpid", "getppid", "rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "exit_group"});
  filter.allow_if("tgkill", {is(0, getpid())});
}

// They test an address by writing it to a pipe, and read the program to name the lines of a report.
void allow_sanitizers(Filter& filter) {
  filter.allow({"pipe", "pipe2", "sigaltstack", "getrlimit", "read", "lseek", "readlink", "readlinkat"});
  if (landlock_in_force() == 0) return;
  filter.allow_if("open", {is(1, O_RDONLY, O_ACCMODE | O_CREAT | O_TRUNC | O_PATH)});
  filter.allow_if("openat", {is(2, O_RDONLY, O_ACCMODE | O_CREAT | O_TRUNC | O_PATH)});
}

}  // namespace

void allow_only_computing() {
  // On ENOSYS the C library falls back on an older call, as from clone3 to clone, and a later one will do the same.
  Filter filter(SCMP_ACT_ERRNO(ENOSYS));
  allow_memory(filter);
  allow_threads(filter);
  allow_descriptors(filter);
  allow_own_process(filter);
  if (is_sanitized) allow_sanitizers(filter);
  filter.load();
}

void deny_dangerous_calls() {
  Filter filter;
  deny_network(filter);
  deny_programs(filter);
  deny_other_processes(filter);
  deny_what_landlock_allows(filter);
  // Ways round a filter, and into much of the kernel.
  filter.deny({"io_uring_setup", "unshare", "setns", "bpf", "perf_event_open", "userfaultfd", "keyctl", "add_key",
               "request_key", "syslog"});
  filter.load();
}

void deny_all_paths() {
  Filter filter;
  filter.deny({"open", "openat", "creat", "unlink", "unlinkat", "rename", "renameat", "renameat2", "link", "linkat",
               "symlink", "symlinkat", "mkdir", "mkdirat", "rmdir", "mknod", "mknodat", "bind"},
              EACCES);
  filter.load();
}

}  // namespace farframe
