// The material at a point, from its factors and maps.

uniform vec4 base_color;
uniform vec4 emissive_and_cutoff;
uniform vec4 metallic_and_roughness;
uniform vec4 specular_and_shininess;
uniform vec4 map_strengths;  // Normal, bump and occlusion.

#ifdef MAPS
layout(binding = 1) uniform sampler2D maps[MAPS];
// For each map, the two rows of its UV transform. In w, its width and its height.
uniform vec4 map_rows[2 * MAPS];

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
  return log2(max(max(texels.x, texels.y), 1e-6)) - 0.3;
}

// A sampler array takes only a constant index, which a function's argument is not.
#define READ_AT(map, place, offset) textureLod(maps[map], (place).xy + (offset), map_level(map, place))
#define READ(map, uv_attribute) READ_AT(map, place_in_map(map, uv_attribute), 0.0)
#endif

struct Surface {
  vec3 position;
  vec3 normal;
  vec3 to_eye;
  vec3 albedo;
  vec3 emissive;
  float metallic;
  float roughness;
  float occlusion;
};

vec4 read_color() {
  vec4 color = base_color;
#ifdef POINT_COLORS
  color *= point(color_attribute);
#endif
#ifdef COLOR_MAP
  color *= READ(COLOR_MAP, COLOR_UV);
#endif
#ifdef LIGHT_MAP
  color.rgb *= READ(LIGHT_MAP, LIGHT_UV).rgb;
#endif
#if defined(OPACITY_IN_ALPHA)
  color.a *= READ(OPACITY_MAP, OPACITY_UV).a;
#elif defined(OPACITY_MAP)
  color.a *= READ(OPACITY_MAP, OPACITY_UV).r;
#endif
#if defined(MASK)
  color.a = step(emissive_and_cutoff.w, color.a);
#elif !defined(BLEND)
  color.a = 1.0;
#endif
  return clamp(color, 0.0, 1.0);
}

vec3 read_normal() {
  vec3 normal = normalize(point(normal_attribute).xyz);
#if defined(NORMAL_MAP) || defined(BUMP_MAP)
  vec4 given = point(tangent_attribute);
  vec3 tangent = given.xyz - normal * dot(normal, given.xyz);
  tangent *= inversesqrt(max(dot(tangent, tangent), 1e-12));
  vec3 tilt = vec3(0.0, 0.0, 1.0);
#ifdef NORMAL_MAP
  tilt = (READ(NORMAL_MAP, NORMAL_UV).xyz * 2.0 - 1.0) * vec3(map_strengths.xx, 1.0);
  tilt.z = max(tilt.z, 1e-3);
#endif
#ifdef BUMP_MAP
  // Blinn, "Simulation of Wrinkled Surfaces", 1978.
  vec4 place = place_in_map(BUMP_MAP, BUMP_UV);
  vec2 reach = 0.5 * max(place.zw, 1.0 / map_size(BUMP_MAP));
  vec2 across = vec2(reach.x, 0.0), up = vec2(0.0, -reach.y);
  vec2 rise = vec2(READ_AT(BUMP_MAP, place, across).r - READ_AT(BUMP_MAP, place, -across).r,
                   READ_AT(BUMP_MAP, place, up).r - READ_AT(BUMP_MAP, place, -up).r);
  tilt.xy -= rise / (2.0 * reach) * map_strengths.y / 50.0;
#endif
  normal = normalize(mat3(tangent, cross(normal, tangent) * given.w, normal) * tilt);
#endif
  return normal;
}

Surface read_surface(vec3 albedo, bool perspective) {
  Surface s;
  s.position = point(position_attribute).xyz;
  s.normal = read_normal();
  s.to_eye = perspective ? -normalize(s.position) : vec3(0.0, 0.0, 1.0);
  s.albedo = albedo;
  s.emissive = emissive_and_cutoff.rgb;
  s.metallic = metallic_and_roughness.x;
  s.roughness = metallic_and_roughness.y;
  s.occlusion = 1.0;
#ifdef EMISSIVE_MAP
  s.emissive *= READ(EMISSIVE_MAP, EMISSIVE_UV).rgb;
#endif
#ifdef METALLIC_ROUGHNESS_MAP
  vec4 factors = READ(METALLIC_ROUGHNESS_MAP, METALLIC_ROUGHNESS_UV);
  s.roughness *= factors.g;
  s.metallic *= factors.b;
#endif
#ifdef OCCLUSION_MAP
  s.occlusion = mix(1.0, READ(OCCLUSION_MAP, OCCLUSION_UV).r, map_strengths.z);
#endif
#ifdef PHONG
  // The roughness whose highlight is as wide (Walter et al., "Microfacet Models for Refraction", 2007).
  s.roughness = pow(2.0 / (specular_and_shininess.w + 2.0), 0.25);
  s.metallic = 0.0;
#endif
  return s;
}
