#pragma once

#include "renderer/import/reader.h"

namespace farframe::cad {

// Has the file converted, and any files that it names, and makes their documents into one model.
Model assemble(const ModelFile& file, std::string_view format);

// The text of a STEP file that may be gzipped or zipped.
Bytes unpacked_step(const Bytes& file, const std::shared_ptr<UnpackBudget>& budget);

}  // namespace farframe::cad
