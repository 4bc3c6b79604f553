#pragma once

#include <string>
#include <string_view>

// Paths here have "/" between their parts.
namespace farframe {

// "a/b.c" has the folder "a/", the name "b.c", the stem "b" and the ending "c".
std::string_view folder_of(std::string_view path);
std::string_view name_of(std::string_view path);
// These two are in lower case, and look past a final ".gz".
std::string stem_of(std::string_view path);
std::string ending_of(std::string_view path);

// Whether the path's ending is among `endings`, which have spaces between them.
bool has_ending(std::string_view path, std::string_view endings);

// A name from an archive or a form as a Folder's path: without backslashes, a drive, a leading "/", "." or "..".
std::string as_relative_path(std::string_view name);

}  // namespace farframe
