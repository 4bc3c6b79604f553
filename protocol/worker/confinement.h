#pragma once

#include <array>
#include <string_view>
#include <tuple>

namespace farframe {

// What a worker found that it can't do, by trying before it read any input.
struct Confinement {
  struct Protection {
    std::string_view name, meaning;
    bool holds;
  };

  bool no_network = false, no_programs = false, no_data_folder = false, no_other_processes = false;
  bool memory_limit = false;
  bool has_seccomp = false;
  bool has_allow_list = false;  // Of system calls. It leaves no way to open a path or to make memory executable.
  int landlock_version = 0;     // 0 if it is not in force.

  std::array<Protection, 5> protections() const {
    return {{{"no_network", "can't open a network connection", no_network},
             {"no_programs", "can't start a program", no_programs},
             {"no_data_folder", "can't read the data folder or the user's files", no_data_folder},
             {"no_other_processes", "can't trace, signal or read another process", no_other_processes},
             {"memory_limit", "can't pass the kernel's limit on its memory", memory_limit}}};
  }

  auto fields() {
    return std::tie(no_network, no_programs, no_data_folder, no_other_processes, memory_limit, has_seccomp,
                    has_allow_list, landlock_version);
  }
};

}  // namespace farframe
