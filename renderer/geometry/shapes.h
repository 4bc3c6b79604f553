#pragma once

#include "renderer/scene/mesh.h"

namespace farframe {

enum class Shape { box, plane, sphere, cylinder, cone };

// One unit across and centred, with normals and UVs. The plane faces +Y; the cylinder and the cone run along it.
Mesh make_shape(Shape shape);

}  // namespace farframe
