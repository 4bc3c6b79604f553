#pragma once

#include <deque>

#include "cli/thumbnails/item.h"
#include "protocol/scene/picture_set.h"

namespace farframe {

// Throws `invalid_option` unless the name's ending is that of JSON Lines, CSV or HTML.
void check_report_name(const std::string& path);

// The paths of pictures in it start at the report's own folder.
void write_report(const std::string& path, const std::deque<Item>& items, const std::filesystem::path& output,
                  const PictureSet& set, bool with_measures);

}  // namespace farframe
