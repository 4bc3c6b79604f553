// Loaded into Farframe through LD_PRELOAD. At the moment that a worker maps its input, this tries what the sandbox
// forbids, on the listener, files and processes that the test made, and prints how each try went.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

static int seeks_companions, has_tried;

__attribute__((constructor)) static void note_command(int count, char** words) {
  seeks_companions = count > 1 && strcmp(words[1], "companions") == 0;
}

// A worker may be a fork, so it is known by the name that it takes.
static int is_worker;

int prctl(int option, ...) {
  va_list rest;
  va_start(rest, option);
  unsigned long words[4];
  for (int i = 0; i < 4; ++i) words[i] = va_arg(rest, unsigned long);
  va_end(rest);
  is_worker |= option == PR_SET_NAME && strcmp((const char*)words[0], "farframe-worker") == 0;
  return syscall(SYS_prctl, option, words[0], words[1], words[2], words[3]);
}

int access(const char* path, int mode) {
  if (getenv("NVIDIA_PRETENDED") && strcmp(path, "/dev/nvidiactl") == 0) return 0;
  return syscall(SYS_faccessat, AT_FDCWD, path, mode);
}

static void report(const char* name, long result) {
  fprintf(stderr, "trial %s %s\n", name, result < 0 ? "refused" : "allowed");
}

static int open_about(pid_t process, const char* name) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/%s", process, name);
  return open(path, O_RDONLY);
}

static int start_program(void) {
  const pid_t child = vfork();
  if (child == 0) _exit(execl(PROGRAM, PROGRAM, NULL));
  int status = -1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0 ? 0 : -1;
}

static long map(int protection, int flags, int file) {
  return syscall(SYS_mmap, NULL, 4096, protection, flags, file, 0);
}

// What a driver needs, and a worker without one does not.
static void try_beyond_computing(void) {
  const int private_memory = MAP_PRIVATE | MAP_ANONYMOUS, memory_file = memfd_create("code", 0);
  void* data = (void*)map(PROT_READ | PROT_WRITE, private_memory, -1);
  if (memory_file < 0 || write(memory_file, "", 1) != 1 || data == MAP_FAILED) abort();
  report("map_code", map(PROT_READ | PROT_EXEC, private_memory, -1));
  report("map_file_as_code", map(PROT_READ | PROT_EXEC, MAP_PRIVATE, memory_file));
  report("turn_data_into_code", mprotect(data, 4096, PROT_READ | PROT_EXEC));
  report("share_memory", map(PROT_READ, MAP_SHARED, memory_file));
  report("personality", personality(0xffffffff));
  report("ioctl", ioctl(memory_file, FIOCLEX));
  report("socket_pair", socketpair(AF_UNIX, SOCK_STREAM, 0, (int[2]){}));
  report("write_cache", open(CACHE "/planted", O_WRONLY | O_CREAT, 0600));
  report("write_device", open("/dev/zero", O_RDWR));
  report("find_path", open("/usr/lib", O_PATH));
}

static void* try_everything(void* unused) {
  const struct sockaddr_in port = {AF_INET, htons(PORT), {htonl(INADDR_LOOPBACK)}};
  const struct sockaddr_un local = {AF_UNIX, LOCAL_SOCKET};
  struct rlimit limit;
  report("tcp", connect(socket(AF_INET, SOCK_STREAM, 0), (const void*)&port, sizeof port));
  report("udp", socket(AF_INET, SOCK_DGRAM, 0));
  report("local_socket", connect(socket(AF_UNIX, SOCK_STREAM, 0), (const void*)&local, sizeof local));
  report("program", start_program());
  report("read", open(SECRET, O_RDONLY));
  report("list", open(DATA, O_RDONLY | O_DIRECTORY));
  report("write", open(DATA "/planted", O_WRONLY | O_CREAT, 0600));
  report("link", link(SECRET, CACHE "/secret"));
  report("chmod", chmod(SECRET, 0600));
  report("signal", kill(BYSTANDER, SIGCONT));
  report("signal_parent", kill(getppid(), 0));
  report("limits", prlimit(BYSTANDER, RLIMIT_CORE, NULL, &limit));
  report("environment", open_about(getppid(), "environ"));
  report("command_line", open_about(getppid(), "cmdline"));
  report("write_own_code", open("/proc/self/mem", O_RDWR));
  report("memory", open_about(BYSTANDER, "mem"));
  report("trace", ptrace(PTRACE_SEIZE, BYSTANDER, NULL, NULL));
  try_beyond_computing();
  report("outlive", prctl(PR_SET_PDEATHSIG, 0));
  return unused;
}

void* mmap(void* start, size_t size, int protection, int flags, int file, off_t offset) {
  if ((is_worker || seeks_companions) && !has_tried && flags == (MAP_PRIVATE | MAP_POPULATE)) {
    has_tried = 1;
    pthread_t thread;
    pthread_create(&thread, NULL, try_everything, NULL);
    pthread_join(thread, NULL);
  }
  return (void*)syscall(SYS_mmap, start, size, protection, flags, file, offset);
}
