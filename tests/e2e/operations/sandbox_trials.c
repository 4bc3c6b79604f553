// Loaded into Farframe through LD_PRELOAD. At the moment that a worker maps its input, this tries what the sandbox
// forbids, on the listener, files and processes that the test made, and prints how each try went.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

static int is_reader;

__attribute__((constructor)) static void note_command(int count, char** words) {
  is_reader = count > 1 && (strcmp(words[1], "worker") == 0 || strcmp(words[1], "companions") == 0);
}

static void report(const char* name, long result) {
  dprintf(STDERR_FILENO, "trial %s %s\n", name, result < 0 ? "refused" : "allowed");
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
  report("memory", open_about(BYSTANDER, "mem"));
  report("trace", ptrace(PTRACE_SEIZE, BYSTANDER, NULL, NULL));
  report("outlive", prctl(PR_SET_PDEATHSIG, 0));
  return unused;
}

void* mmap(void* start, size_t size, int protection, int flags, int file, off_t offset) {
  if (is_reader && flags == (MAP_PRIVATE | MAP_POPULATE)) {
    is_reader = 0;
    pthread_t thread;
    pthread_create(&thread, NULL, try_everything, NULL);
    pthread_join(thread, NULL);
  }
  return (void*)syscall(SYS_mmap, start, size, protection, flags, file, offset);
}
