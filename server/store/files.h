#pragma once

#include <ctime>
#include <filesystem>
#include <optional>
#include <vector>

#include "base/descriptor.h"

// Helpers for files, which throw what the system refuses as std::system_error.
namespace farframe {

// 32 random hex digits.
std::string random_name();
// As in 2026-01-31T12:00:00Z.
std::string utc_text(std::time_t time);
std::string utc_now();

Descriptor open_path(const std::filesystem::path& path, int flags);
// Read-only. Empty if there is no such file, or none that this user may read.
Descriptor open_if_present(const std::filesystem::path& path);
std::optional<Bytes> read_if_present(const std::filesystem::path& path);
// The names in a folder, from `least` on. None if it is missing.
std::vector<std::string> sorted_names(const std::filesystem::path& folder, std::string_view least = "");
// Makes a hard link, or returns false if that fails with the errno `expected`.
bool link_unless(int expected, const std::filesystem::path& file, const std::filesystem::path& name);
// Writes a new file, and waits until its content is on the disk.
void write_synced(const std::filesystem::path& path, std::initializer_list<std::string_view> pieces);
// Waits until a file's content, or a folder's list of names, is on the disk.
void sync_path(const std::filesystem::path& path);

}  // namespace farframe
