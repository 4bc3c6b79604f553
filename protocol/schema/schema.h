#pragma once

#include <span>

#include "base/error.h"
#include "protocol/json/json.h"
#include "protocol/options.h"

// JSON Schemas (draft 2020-12) of what Farframe reads.
namespace farframe {

// How an option refuses a value. It carries the schema of the values that it would take, so that the option's own
// code is the only place that states them.
struct UnexpectedValue : Error {
  UnexpectedValue(const Error& error, Json::Object taken) : Error(error), schema(std::move(taken)) {}

  Json::Object schema;
};

// With its help and its default.
Json option_schema(const Option& option);

// Parses a document, and puts an option's schema in place of each {"$option": NAME}, and the list of error codes in
// place of each "$error_codes".
Json fill_in_schemas(std::string_view document);

// The scene and its parts, by name. They refer to each other under #/components/schemas.
Json::Object scene_schemas();

std::span<const std::string_view> error_code_names();

}  // namespace farframe
