// Reading a material's textures.

real red(vec4 texel) {
  return texel.xyz.x;
}
real green(vec4 texel) {
  return texel.xyz.y;
}
real blue(vec4 texel) {
  return texel.xyz.z;
}

// Where a point falls in a map, and how much of the map its pixel spans.
struct Footprint {
  vec2 place;
  vec2 span;
};

Footprint footprint_in(int map) {
  vec4 uv = point(mappings[map].uv_attribute);
  vec3 u_row = mappings[map].u_row, v_row = mappings[map].v_row;
  return Footprint(vec2(u_row.x * uv.xyz.x + u_row.y * uv.xyz.y + u_row.z, v_row.x * uv.xyz.x + v_row.y * uv.xyz.y + v_row.z),
                   vec2(abs(u_row.x) * uv.xyz.z + abs(u_row.y) * uv.w, abs(v_row.x) * uv.xyz.z + abs(v_row.y) * uv.w));
}

// Slanting surfaces get no anisotropic filter, which is slow in software, so the level leans toward sharp. Blending
// two levels doubles a read's cost. Only colour and relief show the step between them, and half of the way hides it.
real mipmap_level(int map, vec2 span) {
  real level = log2(max(max(span.x * mappings[map].width, span.y * mappings[map].height), 1.0)) - 0.6;
  if (lighting.is_draft != 0) return floor(level + 0.9);
  if (map != MAP(color) && map != MAP(normal) && map != MAP(bump)) return floor(level + 0.5);
  real lower = floor(level);
  return lower + saturate(2.0 * (level - lower) - 0.5);
}

vec4 read_map_now(int map) {
  Footprint at = footprint_in(map);
  return fetch_map(map, at.place, mipmap_level(map, at.span));
}

// The CPU has its own, which starts on a point's reads before their turn.
#ifndef __cplusplus
vec4 read_map(int map) {
  return read_map_now(map);
}
#endif
