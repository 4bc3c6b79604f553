#pragma once

#include <filesystem>

#include "protocol/json/json.h"
#include "server/pool/task.h"

// A result's file is a line of JSON, then the files that it lists.
namespace farframe {

// How an item ended.
struct ItemResult {
  Json::Object report;           // Its line in the batch's report.
  std::vector<NamedFile> files;  // None if it failed.
};

// Makes a new file, and waits until it is on the disk.
void write_result(const std::filesystem::path& path, const ItemResult& result);
// Empty if it is damaged, or is another asset's.
std::optional<ItemResult> parse_result(const Bytes& bytes, std::string_view asset);

}  // namespace farframe
