#pragma once

#include "renderer/import/gltf/accessor.h"
#include "renderer/import/gltf/json.h"

namespace farframe::gltf {

// The KHR_ or EXT_meshopt_compression object of a buffer or a buffer view, if it has one.
Json meshopt_extension(const Json& owner);

// Unpacks a buffer view and undoes its filter.
Bytes decode_meshopt(const Json& extension, const Bytes& packed, Budget& budget);

}  // namespace farframe::gltf
