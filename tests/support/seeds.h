#pragma once

#include <cstdlib>
#include <fstream>
#include <map>
#include <string>

namespace farframe::test {

// Saves a test's input for the fuzzers to start from, in the form that fuzz/support/files.h reads, if scripts/fuzz
// has named a folder for it.
inline void keep_seed(std::string input, const std::map<std::string, std::string>& others = {}) {
  const char* folder = std::getenv("FARFRAME_SEEDS");
  if (!folder) return;
  for (const auto& [name, content] : others) input.append("\n@@@ ").append(name).append("\n").append(content);
  std::ofstream(folder + ("/" + std::to_string(std::hash<std::string>()(input))), std::ios::binary) << input;
}

}  // namespace farframe::test
