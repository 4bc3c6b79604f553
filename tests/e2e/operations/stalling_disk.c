// Preloaded into a server, this makes every call on a path under $STALL_FOLDER wait for as long as the file
// $STALL_GATE exists. Each call that waits adds a byte to that file.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <linux/fcntl.h>

long syscall(long number, ...);
int usleep(unsigned microseconds);

static void wait_for_disk(const char* path) {
  const char *folder = getenv("STALL_FOLDER"), *gate = getenv("STALL_GATE");
  if (!folder || !gate || strncmp(path, folder, strlen(folder)) != 0) return;
  const long file = syscall(SYS_openat, AT_FDCWD, gate, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file < 0) return;
  syscall(SYS_write, file, ".", 1);
  syscall(SYS_close, file);
  while (syscall(SYS_faccessat, AT_FDCWD, gate, 0) == 0) usleep(5000);
}

// Each of these takes a path and up to two more words.
#define STALL(name)                                                                      \
  int name(const char* path, long second, long third) {                                  \
    wait_for_disk(path);                                                                 \
    return ((int (*)(const char*, long, long))dlsym(RTLD_NEXT, #name))(path, second, third); \
  }

STALL(open)
STALL(open64)
STALL(access)
STALL(stat)
STALL(lstat)
STALL(statvfs)
STALL(mkdir)
STALL(link)
STALL(rename)
STALL(remove)
STALL(unlink)
