#pragma once

#include <deque>

#include "cli/thumbnails/item.h"

namespace farframe {

struct Selection {
  std::vector<std::string> inputs, includes, excludes;
};

// Whether the name is that of a file which is drawn: a model or a zip.
bool is_drawn_by_name(std::string_view path);

// Walks the inputs, each folder in the order of its names. No two items get one stem, even to a file system that
// `ignores_case`.
std::deque<Item> find_models(const Selection& selection, bool ignores_case);

}  // namespace farframe
