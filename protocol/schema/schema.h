#pragma once

#include <span>

#include "protocol/json/json.h"
#include "protocol/options.h"

// JSON Schemas (draft 2020-12) of what Farframe reads.
namespace farframe {

// With its help and its default.
Json option_schema(const Option& option);

// Parses a document, and puts an option's schema in place of each {"$option": NAME}, and the list of error codes in
// place of each "$error_codes". A member "$options": PLACE stands for the keys that options have there in a scene.
Json fill_in_schemas(std::string_view document);

// The scene and its parts, by name. They refer to each other under #/components/schemas.
Json::Object scene_schemas();

std::span<const std::string_view> error_code_names();

}  // namespace farframe
