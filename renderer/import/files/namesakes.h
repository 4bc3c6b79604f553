#pragma once

#include <string>
#include <vector>

// Names that differ only as systems make them differ: in letter case, code page or Unicode form.
namespace farframe {

// A loose form of a path's last part, which all its namesakes share.
std::string loose_name(std::string_view path);

// Those of `alike` that may be what `wanted` names. They all have its loose name.
std::vector<std::string> namesakes_among(const std::vector<std::string>& alike, std::string_view wanted);

}  // namespace farframe
