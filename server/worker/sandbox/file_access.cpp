#include <algorithm>
#include <sstream>

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "server/worker/sandbox/sandbox.h"

namespace farframe {
namespace {

namespace fs = std::filesystem;

// Debian 12's headers end before this one.
constexpr uint64_t may_truncate = 1 << 14;
constexpr uint64_t may_read = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
constexpr uint64_t may_write = may_read | LANDLOCK_ACCESS_FS_WRITE_FILE | may_truncate;

// Only parts of /etc and /proc: the rest holds secrets, and other processes' command lines.
constexpr const char* system_paths[] = {"/usr/lib",       "/usr/lib64",       "/lib",          "/lib64",
                                        "/usr/local/lib", "/usr/local/lib64", "/nix/store",    "/etc/ld.so.cache",
                                        "/proc/self/exe", "/proc/cpuinfo",    "/proc/meminfo", "/proc/sys/vm",
                                        "/sys",           "/dev/urandom"};
constexpr const char* driver_paths[] = {"/usr/share",      "/usr/local/share", "/usr/local/nvidia",   "/opt/amdgpu",
                                        "/etc/glvnd",      "/etc/egl",         "/etc/drirc",          "/etc/nvidia",
                                        "/proc/modules",   "/proc/devices",    "/proc/driver/nvidia", "/proc/bus/pci",
                                        "/proc/sys/kernel"};
constexpr const char* driver_variables[] = {"LD_LIBRARY_PATH", "LIBGL_DRIVERS_PATH", "__EGL_VENDOR_LIBRARY_DIRS",
                                            "__EGL_VENDOR_LIBRARY_FILENAMES", "__EGL_EXTERNAL_PLATFORM_CONFIG_DIRS"};

int version_in_force = 0;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

bool contains(const fs::path& folder, const fs::path& path) {
  return !folder.empty() && std::ranges::mismatch(folder, path).in1 == folder.end();
}

fs::path resolved(const fs::path& path) {
  std::error_code ignored;
  return fs::canonical(path, ignored);
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error))
    entries.push_back(entry->path());
  return entries;
}

class Ruleset {
 public:
  Ruleset(long version, const fs::path& hidden) : hidden_(resolved(hidden)) {
    const int rights = version >= 3 ? 15 : version == 2 ? 14 : 13;
    handled_ = (uint64_t{1} << rights) - 1;
    const landlock_ruleset_attr attributes{handled_};
    rules_ = Descriptor(static_cast<int>(syscall(SYS_landlock_create_ruleset, &attributes, sizeof attributes, 0)));
  }

  // Landlock can't take back part of a folder, so one that holds the hidden folder is allowed piece by piece.
  void allow(const fs::path& given, uint64_t access) {
    const fs::path path = hidden_.empty() ? given : resolved(given);
    if (contains(hidden_, path)) return;
    if (!contains(path, hidden_)) return static_cast<void>(add(path, access));
    for (const fs::path& entry : entries_of(path)) {
      std::error_code ignored;
      if (!fs::is_symlink(entry, ignored)) allow(entry, access);
    }
  }

  Descriptor add(const fs::path& path, uint64_t access) {
    constexpr uint64_t for_files = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | may_truncate;
    Descriptor place(open(path.c_str(), O_PATH | O_CLOEXEC));
    std::error_code ignored;
    if (!place) return place;
    const landlock_path_beneath_attr rule{access & handled_ & (fs::is_directory(path, ignored) ? handled_ : for_files),
                                          place.get()};
    syscall(SYS_landlock_add_rule, rules_.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    return place;
  }

  bool enforce() const { return syscall(SYS_landlock_restrict_self, rules_.get(), 0) == 0; }

 private:
  fs::path hidden_;
  uint64_t handled_ = 0;
  Descriptor rules_;
};

void allow_system(Ruleset& rules) {
  for (const char* path : system_paths) rules.allow(path, may_read);
  // A rule is tied to an inode, and /proc makes a new one once nothing holds the old.
  rules.add("/proc/self", may_read).release();
}

void allow_drivers(Ruleset& rules) {
  for (const char* path : driver_paths) rules.allow(path, may_read);
  for (const char* name : driver_variables) {
    std::istringstream list(variable(name));
    for (std::string path; std::getline(list, path, ':');) rules.allow(path, may_read);
  }
  for (const fs::path& device : entries_of("/dev")) {
    const std::string name = device.filename();
    if (name.starts_with("nvidia") || name == "dri" || name == "dxg" || name == "null" || name == "zero")
      rules.allow(device, may_write);
  }
  // A cache of shaders holds machine code, which a worker must not leave for others to run.
  setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
  setenv("__GL_SHADER_DISK_CACHE", "0", 1);
}

}  // namespace

void restrict_file_access(const SandboxPlan& plan) {
  const long version = syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
  if (version < 1) return;
  Ruleset rules(version, plan.hidden);
  if (plan.opens_files() || is_sanitized) allow_system(rules);
  for (const fs::path& folder : plan.readable) rules.allow(folder, may_read);
  if (plan.loads_gl) allow_drivers(rules);
  if (rules.enforce()) version_in_force = static_cast<int>(version);
}

int landlock_in_force() {
  return version_in_force;
}

}  // namespace farframe
