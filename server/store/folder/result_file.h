#pragma once

#include <filesystem>

#include "server/store/store.h"

// A result's file is a line of JSON, then the files that it lists.
namespace farframe {

// Makes a new file, and waits until it is on the disk.
void write_result(const std::filesystem::path& path, const ItemResult& result);
// Empty if it is damaged, or is another asset's.
std::optional<ItemResult> parse_result(const Bytes& bytes, std::string_view asset);

}  // namespace farframe
