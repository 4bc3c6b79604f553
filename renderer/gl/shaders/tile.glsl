// What every shader is told of the picture.

layout(std140, binding = tile_binding) uniform TileBlock {
  Tile tile;
};

// The ray through a place in the tile has these x and y at a depth of 1 or, if it is orthographic, at any.
vec2 unproject(vec2 place, vec2 focal) {
  return (place - tile.center) / focal;
}

bool is_in_perspective() {
  return (tile.features & perspective_feature) != 0u;
}
