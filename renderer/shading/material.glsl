// The material at a point, from its factors and maps.

struct Surface {
  vec3 position;
  vec3 normal;
  vec3 to_eye;
  vec3 albedo;
  vec3 emissive;
  float metallic;
  float roughness;
  float occlusion;
  vec3 f0;  // What the part that is not metal reflects head on,
  float f90;  // and at a glancing angle.
  float transmission;
  vec2 clearcoat;
  vec3 clearcoat_normal;
  vec4 sheen;
  vec2 film;  // Strength and thickness.
  vec3 grain;  // The way that highlights stretch.
  float anisotropy;
};

vec4 read_color() {
  vec4 color = given.base_color;
#if defined(POINT_COLORS) && defined(SRGB_POINT_COLORS)
  vec4 encoded = max(point(color_attribute), 0.0);
  color *= vec4(mix(encoded.rgb / 12.92, pow((encoded.rgb + 0.055) / 1.055, vec3(2.4)), step(0.04045, encoded.rgb)), encoded.a);
#elif defined(POINT_COLORS)
  color *= point(color_attribute);
#endif
#if defined(COLOR_MAP_IS_OPAQUE)
  color.rgb *= READ(COLOR_MAP, COLOR_UV).rgb;
#elif defined(COLOR_MAP)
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
  color.a = step(given.emissive_and_cutoff.w, color.a);
#elif !defined(BLEND)
  color.a = 1.0;
#endif
  return clamp(color, 0.0, 1.0);
}

vec3 read_emissive() {
#ifdef EMISSIVE_MAP
  return given.emissive_and_cutoff.rgb * READ(EMISSIVE_MAP, EMISSIVE_UV).rgb;
#else
  return given.emissive_and_cutoff.rgb;
#endif
}

// Tangent, bitangent and normal.
mat3 read_axes() {
  vec3 normal = normalize(point(normal_attribute).xyz);
#ifdef TANGENTS
  vec4 given = point(tangent_attribute);
  vec3 tangent = given.xyz - normal * dot(normal, given.xyz);
  tangent *= inversesqrt(max(dot(tangent, tangent), 1e-12));
  return mat3(tangent, cross(normal, tangent) * given.w, normal);
#else
  return mat3(vec3(0.0), vec3(0.0), normal);
#endif
}

vec3 unpack_tilt(vec4 texel, float scale) {
  vec3 tilt = texel.xyz * 2.0 - 1.0;
  return vec3(tilt.xy * scale, max(tilt.z, 1e-3));
}

#ifdef MAPS
// A map's tilts and directions lie along the image's own axes, which its UV transform may turn or mirror. This gives
// the axes along the mesh's UVs: the nearest rotation or reflection to the transform, so a scale changes no slope.
mat3 map_axes(mat3 axes, int map) {
  vec2 u_row = map_rows[2 * map].xy, v_row = -map_rows[2 * map + 1].xy;
  float hand = u_row.x * v_row.y < u_row.y * v_row.x ? -1.0 : 1.0;
  vec2 right = u_row + hand * vec2(v_row.y, -v_row.x);
  right *= inversesqrt(max(dot(right, right), 1e-30));
  return mat3(axes * vec3(right, 0.0), axes * vec3(-right.y, right.x, 0.0) * hand, axes[2]);
}
#endif

// Most maps are not turned, and their programs are spared the work.
#ifdef TURNED_MAPS
#define AXES_OF(map) map_axes(axes, map)
#else
#define AXES_OF(map) axes
#endif

vec3 read_normal(mat3 axes) {
#if defined(NORMAL_MAP) || defined(BUMP_MAP)
  vec3 normal = axes[2];
#ifdef NORMAL_MAP
  normal = AXES_OF(NORMAL_MAP) * unpack_tilt(READ(NORMAL_MAP, NORMAL_UV), given.map_strengths.x);
#endif
#ifdef BUMP_MAP
  // Blinn, "Simulation of Wrinkled Surfaces", 1978.
  vec4 place = place_in_map(BUMP_MAP, BUMP_UV);
  vec2 reach = 0.5 * max(place.zw, 1.0 / map_size(BUMP_MAP));
  vec2 across = vec2(reach.x, 0.0), up = vec2(0.0, -reach.y);
  vec2 rise = vec2(READ_AT(BUMP_MAP, place, across).r - READ_AT(BUMP_MAP, place, -across).r,
                   READ_AT(BUMP_MAP, place, up).r - READ_AT(BUMP_MAP, place, -up).r);
  normal -= AXES_OF(BUMP_MAP) * vec3(rise / (2.0 * reach) * given.map_strengths.y / 50.0, 0.0);
#endif
  return normalize(normal);
#else
  return axes[2];
#endif
}

void read_specular(inout Surface s) {
#if defined(PHONG)
  s.f0 = given.specular_and_shininess.rgb;
  // The roughness whose highlight is as wide (Walter et al., "Microfacet Models for Refraction", 2007).
  s.roughness = pow(2.0 / (given.specular_and_shininess.w + 2.0), 0.25);
#elif defined(SPECULAR_GLOSSINESS)
  s.f0 = given.specular_and_shininess.rgb;
  s.f90 = 1.0;
#ifdef SPECULAR_GLOSSINESS_MAP
  vec4 texel = READ(SPECULAR_GLOSSINESS_MAP, SPECULAR_GLOSSINESS_UV);
  s.f0 *= texel.rgb;
  s.roughness = 1.0 - (1.0 - s.roughness) * texel.a;
#endif
#elif defined(PLAIN)
  s.f0 = vec3(0.04);
  s.f90 = 1.0;
#else
  s.f0 = given.f0_and_strength.rgb;
  s.f90 = given.f0_and_strength.w;
#ifdef SPECULAR_TINT_MAP
  s.f0 *= READ(SPECULAR_TINT_MAP, SPECULAR_TINT_UV).rgb;
#endif
#ifdef SPECULAR_STRENGTH_MAP
  s.f90 *= READ(SPECULAR_STRENGTH_MAP, SPECULAR_STRENGTH_UV).a;
#endif
  s.f0 = min(s.f0, 1.0) * s.f90;
#endif
}

void read_layers(inout Surface s, mat3 axes) {
  s.clearcoat = given.clearcoat_factors.xy;
  s.clearcoat_normal = axes[2];
  s.sheen = given.sheen_factors;
  s.film = given.film_factors.xw;
#ifdef CLEARCOAT_MAP
  s.clearcoat.x *= READ(CLEARCOAT_MAP, CLEARCOAT_UV).r;
#endif
#ifdef CLEARCOAT_ROUGHNESS_MAP
  s.clearcoat.y *= READ(CLEARCOAT_ROUGHNESS_MAP, CLEARCOAT_ROUGHNESS_UV).g;
#endif
#ifdef CLEARCOAT_NORMAL_MAP
  s.clearcoat_normal = normalize(AXES_OF(CLEARCOAT_NORMAL_MAP) *
                                 unpack_tilt(READ(CLEARCOAT_NORMAL_MAP, CLEARCOAT_NORMAL_UV), given.map_strengths.w));
#endif
#ifdef SHEEN_MAP
  s.sheen.rgb *= READ(SHEEN_MAP, SHEEN_UV).rgb;
#endif
#ifdef SHEEN_ROUGHNESS_MAP
  s.sheen.a *= READ(SHEEN_ROUGHNESS_MAP, SHEEN_ROUGHNESS_UV).a;
#endif
#ifdef IRIDESCENCE_MAP
  s.film.x *= READ(IRIDESCENCE_MAP, IRIDESCENCE_UV).r;
#endif
#ifdef IRIDESCENCE_THICKNESS_MAP
  s.film.y = mix(given.film_factors.z, given.film_factors.w, READ(IRIDESCENCE_THICKNESS_MAP, IRIDESCENCE_THICKNESS_UV).g);
#endif
}

void read_anisotropy(inout Surface s, mat3 axes) {
  vec2 direction = given.anisotropy_factors.xy;
  s.anisotropy = given.anisotropy_factors.z;
#ifdef ANISOTROPY_MAP
  vec3 texel = READ(ANISOTROPY_MAP, ANISOTROPY_UV).rgb;
  direction = mat2(direction, -direction.y, direction.x) * (texel.rg * 2.0 - 1.0);
  s.anisotropy *= texel.b;
  axes = AXES_OF(ANISOTROPY_MAP);
#endif
  s.grain = axes * vec3(direction, 0.0);
  s.grain -= s.normal * dot(s.normal, s.grain);
  s.grain *= inversesqrt(max(dot(s.grain, s.grain), 1e-12));
}

Surface read_surface(vec3 albedo, bool perspective) {
  Surface s;
  mat3 axes = read_axes();
  s.position = point(position_attribute).xyz;
  s.normal = read_normal(axes);
#ifdef RADIANCE
  s.to_eye = point(eye_attribute).xyz;
#else
  s.to_eye = perspective ? -normalize(s.position) : vec3(0.0, 0.0, 1.0);
#endif
  s.albedo = albedo;
  s.emissive = read_emissive();
#ifdef PLAIN
  s.metallic = 0.0;
#else
  s.metallic = given.factors.x;
#endif
  s.roughness = given.factors.y;
  s.transmission = given.factors.z;
  s.occlusion = 1.0;
#ifdef METALLIC_ROUGHNESS_MAP
  vec4 texel = READ(METALLIC_ROUGHNESS_MAP, METALLIC_ROUGHNESS_UV);
  s.roughness *= texel.g;
#ifndef METALLIC_MAP
  s.metallic *= texel.b;
#endif
#endif
#ifdef METALLIC_MAP
  s.metallic *= READ(METALLIC_MAP, METALLIC_UV).r;
#endif
#ifdef TRANSMISSION_MAP
  s.transmission *= READ(TRANSMISSION_MAP, TRANSMISSION_UV).r;
#endif
#ifdef OCCLUSION_MAP
  s.occlusion = mix(1.0, READ(OCCLUSION_MAP, OCCLUSION_UV).r, given.map_strengths.z);
#endif
  read_specular(s);
  read_layers(s, axes);
  read_anisotropy(s, axes);
#ifdef RADIANCE
  // The few rays that caught a sharp glint would speckle the matte surface that they light.
  if (point(eye_attribute).w < 0.0) {
    s.roughness = max(s.roughness, 0.8);
    s.clearcoat.y = max(s.clearcoat.y, 0.8);
  }
#endif
  return s;
}
