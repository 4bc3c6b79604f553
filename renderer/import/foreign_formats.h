#pragma once

#include <span>
#include <string_view>

#include "base/error.h"

namespace farframe {

// A kind of file that people mistake for a model we can draw.
struct ForeignFormat {
  std::string_view name;    // "a Blender file"
  std::string_view advice;  // What to send instead.
  std::string_view endings;
  bool (*recognizes)(std::string_view start);  // Null if only its name tells.
};

// Null if the content has no such signature. `text` is the same file as UTF-8.
const ForeignFormat* foreign_format_of(std::string_view bytes, std::string_view text);

// Of the foreign formats that the paths' endings name, the one most like a model. Null if there is none.
const ForeignFormat* foreign_format_named(std::span<const std::string> paths);

// An `unknown_format` Error.
Error refusal_of(const ForeignFormat& format);

}  // namespace farframe
