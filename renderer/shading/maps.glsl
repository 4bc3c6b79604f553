// Reading a material's textures.
#ifdef MAPS
layout(binding = 3) uniform sampler2D maps[MAPS];
// For each map, the two rows of its UV transform. In w, its width and its height.
#ifdef MAP_ROWS_ARE_HANDED_ON
#define map_rows given.map_rows
#else
uniform vec4 map_rows[2 * MAPS];
#endif

// Where a point falls in a map, and how much of the map its pixel spans.
vec4 place_in_map(int map, int uv_attribute) {
  vec4 uv = point(uv_attribute);
  vec3 u_row = map_rows[2 * map].xyz, v_row = map_rows[2 * map + 1].xyz;
  return vec4(dot(u_row, vec3(uv.xy, 1.0)), dot(v_row, vec3(uv.xy, 1.0)), dot(abs(u_row.xy), uv.zw),
              dot(abs(v_row.xy), uv.zw));
}

vec2 map_size(int map) {
  return vec2(map_rows[2 * map].w, map_rows[2 * map + 1].w);
}

// Slanting surfaces get no anisotropic filter, which is slow in software, so the level leans toward sharp.
float map_level(int map, vec4 place) {
  vec2 texels = place.zw * map_size(map);
  return log2(max(max(texels.x, texels.y), 1e-6)) - 0.6;
}

// A sampler array takes only a constant index, which a function's argument is not.
#define READ_AT(map, place, offset) textureLod(maps[map], (place).xy + (offset), map_level(map, place))
#define READ(map, uv_attribute) READ_AT(map, place_in_map(map, uv_attribute), 0.0)
#endif
