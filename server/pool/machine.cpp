#include "server/pool/machine.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <sstream>
#include <vector>

#include <sched.h>
#include <unistd.h>

namespace farframe {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> lines_of(const fs::path& file) {
  std::vector<std::string> lines;
  std::ifstream text(file);
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

bool is_listed(const std::string& name, const std::string& list) {
  return ("," + list + ",").find("," + name + ",") != std::string::npos;
}

// mountinfo writes a space or a backslash, as in systemd's names, as three octal digits.
std::string unescape(std::string text) {
  for (size_t at = text.find('\\'); at != std::string::npos && at + 3 < text.size(); at = text.find('\\', at + 1))
    text.replace(at, 4, 1, static_cast<char>(std::strtol(text.substr(at + 1, 3).c_str(), nullptr, 8)));
  return text;
}

struct Mount {
  fs::path top_group, place;
  std::string controllers;  // Empty for version 2.
};

std::vector<Mount> group_mounts(const fs::path& root) {
  std::vector<Mount> mounts;
  for (const std::string& line : lines_of(root / "proc/self/mountinfo")) {
    const size_t divide = line.find(" - cgroup");
    if (divide == std::string::npos) continue;
    std::string skipped, top_group, place, kind, options;
    std::istringstream(line) >> skipped >> skipped >> skipped >> top_group >> place;
    std::istringstream(line.substr(divide)) >> skipped >> kind >> skipped >> options;
    mounts.push_back(
        {unescape(top_group), root / fs::path(unescape(place)).relative_path(), kind == "cgroup2" ? "" : options});
  }
  return mounts;
}

// With no limit, a file holds "max" or -1, or is missing.
void limit_cores(GroupLimits& limits, const fs::path& group, bool is_version_2) {
  double quota = 0, period = 0;
  if (is_version_2) {
    std::ifstream(group / "cpu.max") >> quota >> period;
  } else if (std::ifstream(group / "cpu.cfs_quota_us") >> quota && quota > 0) {
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota > 0 && period > 0) limits.cores = std::min(limits.cores, static_cast<size_t>(std::ceil(quota / period)));
}

void limit_memory(GroupLimits& limits, const fs::path& file) {
  if (size_t bytes = 0; std::ifstream(file) >> bytes) limits.memory = std::min(limits.memory, bytes);
}

// In a container, the groups above its own can't be seen, but version 1 tells their limit.
void limit_memory_from_above(GroupLimits& limits, const fs::path& group) {
  std::ifstream figures(group / "memory.stat");
  std::string name;
  for (size_t value = 0; figures >> name >> value;) {
    if (name == "hierarchical_memory_limit") limits.memory = std::min(limits.memory, value);
  }
}

void add_limits(GroupLimits& limits, const Mount& mount, const fs::path& own_group) {
  const fs::path below = own_group.lexically_relative(mount.top_group);
  std::vector<fs::path> groups{mount.place};
  for (const fs::path& name : below) {
    if (name == "..") return;
    if (name != ".") groups.push_back(groups.back() / name);
  }
  const bool is_version_2 = mount.controllers.empty(), has_memory = is_listed("memory", mount.controllers);
  if (has_memory && mount.top_group != "/") limit_memory_from_above(limits, mount.place);
  for (const fs::path& group : groups) {
    if (is_version_2 || is_listed("cpu", mount.controllers)) limit_cores(limits, group, is_version_2);
    if (has_memory) limit_memory(limits, group / "memory.limit_in_bytes");
    if (!is_version_2) continue;
    for (const char* name : {"memory.max", "memory.high"}) limit_memory(limits, group / name);
  }
}

const GroupLimits& own_limits() {
  static const GroupLimits limits = read_group_limits("/");
  return limits;
}

}  // namespace

GroupLimits read_group_limits(const fs::path& root) {
  GroupLimits limits;
  const std::vector<Mount> mounts = group_mounts(root);
  for (const std::string& line : lines_of(root / "proc/self/cgroup")) {
    std::string number, controller, controllers, group;
    std::istringstream fields(line);
    std::getline(std::getline(std::getline(fields, number, ':'), controllers, ':'), group);
    std::getline(std::istringstream(controllers), controller, ',');
    for (const Mount& mount : mounts) {
      if (is_listed(controller, mount.controllers)) add_limits(limits, mount, group);
    }
  }
  return limits;
}

size_t usable_cores() {
  cpu_set_t allowed;
  const size_t cores =
      sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
  return std::min(cores, own_limits().cores);
}

size_t usable_memory() {
  return std::min<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), own_limits().memory);
}

size_t workers_that_fit(size_t wanted, size_t memory) {
  constexpr size_t memory_for_each = 256 << 20;
  return std::clamp<size_t>(memory / memory_for_each, 1, wanted);
}

}  // namespace farframe
