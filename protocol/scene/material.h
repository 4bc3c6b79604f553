#pragma once

#include <functional>

#include "protocol/json/field.h"
#include "renderer/scene/material.h"

namespace farframe {

using ImageReader = std::function<std::shared_ptr<const EncodedImage>(const Field& source)>;

Material read_material(const Field& field, const ImageReader& read_image);

}  // namespace farframe
