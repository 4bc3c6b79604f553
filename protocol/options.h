#pragma once

#include <map>
#include <span>

#include "renderer/scene/scene.h"

namespace farframe {

// One way to change a picture. The table of these drives query parameters, command-line flags, the matching keys of a
// scene, help, and the table in the docs.
struct Option {
  std::string_view name;
  std::string_view default_value;
  std::string_view help;
  // Throws an Error that says what was expected.
  void (*set)(Settings&, std::string_view value);

  bool is_switch() const { return default_value == "true" || default_value == "false"; }
};

std::span<const Option> all_options();

// Throws `invalid_option`, with the nearest name.
const Option& find_option(std::string_view name);

using OptionValues = std::map<std::string, std::string>;

// Throws `invalid_option` or `limit_exceeded`, naming the option.
Settings with_options(Settings settings, const OptionValues& values);

// Reads "auto", which is unset, or an axis such as "-z".
std::optional<Axis> parse_up(std::string_view text);

Pass parse_pass(std::string_view text);
std::string_view pass_name(Pass pass);
std::string_view media_type(ImageFormat format);
std::string_view file_ending(ImageFormat format);

}  // namespace farframe
