// What renderer/shading asks of its host. The features in `certain_features` are compiled in, those in
// `possible_features` are branched on, and the rest are compiled out. The same goes for maps.

layout(std140, binding = material_binding) uniform MaterialBlock {
  MaterialState material;
};
layout(std140, binding = lamps_binding) readonly buffer LampsBlock {
  Lamp lamps[];
};
layout(std140, binding = factors_binding) readonly buffer FactorsBlock {
  Factors factors_of_groups[];
};
layout(std140, binding = probes_binding) readonly buffer ProbesBlock {
  vec4 probes[];
};
layout(binding = 0) uniform sampler2D maps[map_count];
layout(binding = panorama_unit) uniform sampler2D panorama;
layout(binding = blurred_panorama_unit) uniform sampler3D blurred_panorama;

// The point that is being shaded.
uint point_group;
vec4 point_position, point_normal, point_color, point_uv0, point_uv1, point_tangent;

#define lighting tile.lighting
#define mappings material.mappings
#define factors factors_of_groups[point_group]

bool has(uint feature) {
  if ((possible_features & feature) == 0u) return (certain_features & feature) != 0u;
  return ((feature < sky_feature ? tile.features : material.features) & feature) != 0u;
}

bool has_map(int map) {
  uint bit = 1u << map;
  return (certain_maps & bit) != 0u || ((possible_maps & bit) != 0u && (material.maps & bit) != 0u);
}

vec4 point(int which) {
  if (which == position_attribute) return point_position;
  if (which == normal_attribute) return point_normal;
  if (which == color_attribute) return point_color;
  return which == tangent_attribute ? point_tangent : which == uv1_attribute ? point_uv1 : point_uv0;
}

vec4 fetch_map(int map, vec2 place, float level) {
  return textureLod(maps[map], place, level);
}

vec4 fetch_probe(float number) {
  return probes[clamp(int(number), 0, probes.length() - 1)];
}

vec3 fetch_panorama(vec2 place) {
  return textureLod(panorama, place, 0.0).xyz;
}

vec3 fetch_blurred_panorama(vec2 place, float layer) {
  return textureLod(blurred_panorama, vec3(place, (layer + 0.5) / lighting.panorama_layers), 0.0).xyz;
}
