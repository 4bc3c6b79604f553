#include "server/pool/machine.h"

#include <fstream>
#include <map>

#include <gtest/gtest.h>
#include <unistd.h>

namespace farframe {
namespace {

namespace fs = std::filesystem;

constexpr size_t none = SIZE_MAX;
const std::string version_2 = "30 24 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n";

// Cores and memory, on a machine that has only these files.
std::pair<size_t, size_t> limits(const std::string& groups, const std::string& mounts,
                                 const std::map<std::string, std::string>& files) {
  const fs::path root = fs::path(testing::TempDir()) / ("farframe-machine-" + std::to_string(getpid()));
  const auto write = [&](const fs::path& name, const std::string& text) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  };
  write("proc/self/cgroup", groups);
  write("proc/self/mountinfo", "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n" + mounts);
  for (const auto& [name, text] : files) write("sys/fs/cgroup/" + name, text + "\n");
  const GroupLimits found = read_group_limits(root);
  fs::remove_all(root);
  return {found.cores, found.memory};
}

using Found = std::pair<size_t, size_t>;

TEST(GroupLimits, NoneWithoutGroupsOrLimits) {
  EXPECT_EQ(limits("", "", {}), Found(none, none));
  EXPECT_EQ(limits("0::/\n", version_2, {{"cpu.max", "max 100000"}, {"memory.max", "max"}}), Found(none, none));
}

TEST(GroupLimits, AContainerOfVersion2RoundsItsQuotaUp) {
  EXPECT_EQ(limits("0::/\n", version_2, {{"cpu.max", "250000 100000"}, {"memory.max", "5000"}}), Found(3, 5000));
  EXPECT_EQ(limits("0::/\n", version_2, {{"cpu.max", "1000 100000"}}), Found(1, none));
}

TEST(GroupLimits, TheTightestOfSystemdsNestedGroupsWins) {
  EXPECT_EQ(limits("0::/a.slice/b.slice/c.service\n", version_2,
                   {{"a.slice/cpu.max", "200000 100000"},
                    {"a.slice/memory.max", "9000"},
                    {"a.slice/b.slice/memory.high", "7000"},
                    {"a.slice/b.slice/c.service/cpu.max", "400000 100000"},
                    {"a.slice/b.slice/c.service/memory.max", "8000"},
                    {"a.slice/other.service/memory.max", "1"}}),
            Found(2, 7000));
}

TEST(GroupLimits, AContainerOfVersion1SeesItsGroupAsTheTop) {
  const std::string mounts =
      "40 39 0:33 /docker/a\\134x2db /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n"
      "41 39 0:34 /docker/a\\134x2db /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n";
  const std::string groups = "4:memory:/docker/a\\x2db\n2:cpu,cpuacct:/docker/a\\x2db\n0::/\n";
  std::map<std::string, std::string> files{{"cpu,cpuacct/cpu.cfs_quota_us", "100000"},
                                           {"cpu,cpuacct/cpu.cfs_period_us", "50000"},
                                           {"memory/memory.limit_in_bytes", "6000"}};
  EXPECT_EQ(limits(groups, mounts, files), Found(2, 6000));
  files["cpu,cpuacct/cpu.cfs_quota_us"] = "-1";
  files["memory/memory.stat"] = "cache 1\nhierarchical_memory_limit 4000";
  EXPECT_EQ(limits(groups, mounts, files), Found(none, 4000));
}

TEST(GroupLimits, EachControllerOfVersion1HasItsOwnGroup) {
  const std::string mounts =
      "40 39 0:33 / /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu\n"
      "41 39 0:34 / /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n";
  EXPECT_EQ(limits("4:memory:/a/b\n3:cpuset:/c\n1:cpu:/\n", mounts,
                   {{"memory/a/memory.limit_in_bytes", "3000"},
                    {"memory/a/b/memory.limit_in_bytes", "9223372036854771712"},
                    {"cpu/c/cpu.cfs_quota_us", "1"},
                    {"cpu/c/cpu.cfs_period_us", "1"}}),
            Found(none, 3000));
}

TEST(WorkersThatFit, FollowTheScarcerOfCoresAndMemory) {
  EXPECT_EQ(workers_that_fit(64, size_t{1} << 30), 4u);
  EXPECT_EQ(workers_that_fit(2, size_t{1} << 30), 2u);
  EXPECT_EQ(workers_that_fit(8, 1000), 1u);
}

}  // namespace
}  // namespace farframe
