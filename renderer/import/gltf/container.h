#pragma once

#include "base/bytes.h"
#include "base/error.h"

namespace farframe::gltf {

struct Container {
  Bytes json;
  std::optional<Bytes> binary;
};

// Splits a GLB file into its chunks. Any other file is all JSON.
Container open_container(const Bytes& file, Warnings& warnings);

[[noreturn]] void refuse_version(std::string_view version);

}  // namespace farframe::gltf
