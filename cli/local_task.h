#pragma once

#include "cli/local_files.h"

namespace farframe {

// A task that reads `input`, or standard input for "-", and adds all that it opens to `read`, which must outlast it.
// What the input names must lie within `root`, or within the input's own folder if that is empty. A pipe has no folder.
Task local_task(const std::filesystem::path& input, const std::filesystem::path& root, OptionValues options,
                ReadFiles& read);

}  // namespace farframe
