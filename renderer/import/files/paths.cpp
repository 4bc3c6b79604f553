#include "renderer/import/files/paths.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"

namespace farframe {
namespace {

std::string unpacked_name(std::string_view path) {
  std::string name = lower_case(name_of(path));
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  return name;
}

}  // namespace

std::string_view folder_of(std::string_view path) {
  return path.substr(0, path.rfind('/') + 1);
}

std::string_view name_of(std::string_view path) {
  return path.substr(folder_of(path).size());
}

std::string stem_of(std::string_view path) {
  const std::string name = unpacked_name(path);
  return name.substr(0, name.rfind('.'));
}

std::string ending_of(std::string_view path) {
  const std::string name = unpacked_name(path);
  const size_t dot = name.rfind('.');
  return dot == std::string::npos ? "" : name.substr(dot + 1);
}

bool has_ending(std::string_view path, std::string_view endings) {
  const std::string ending = ending_of(path);
  return !ending.empty() && fmt::format(" {} ", endings).find(fmt::format(" {} ", ending)) != std::string::npos;
}

std::string as_relative_path(std::string_view name) {
  if (name.size() > 2 && name[1] == ':' && (name[2] == '/' || name[2] == '\\')) name.remove_prefix(2);
  std::string path;
  while (!name.empty()) {
    const std::string_view part = name.substr(0, name.find_first_of("/\\"));
    name.remove_prefix(std::min(name.size(), part.size() + 1));
    if (part.empty() || part == "." || part == "..") continue;
    if (!path.empty()) path += '/';
    path += part;
  }
  return path;
}

}  // namespace farframe
