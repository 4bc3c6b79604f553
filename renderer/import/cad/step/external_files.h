#pragma once

#include "renderer/import/cad/step/exchange_file.h"

namespace farframe::step {

// The STEP files that hold the shapes of an assembly's parts, by the id of a part's definition or of its
// representation.
std::unordered_map<uint64_t, std::string> find_external_files(const ExchangeFile& file);

}  // namespace farframe::step
