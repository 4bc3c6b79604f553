#pragma once

#include "renderer/import/reader.h"

namespace farframe {

// Reads the main model of a zip or form, the one that `options.entry` names, or else all of them side by side.
// The files are in `bundle.folder`. `read` reads one file that is not a bundle.
Model read_bundle(const ModelFile& bundle, Model (*read)(ModelFile));

Error nested_archive_error();

}  // namespace farframe
