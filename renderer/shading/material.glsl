// The material at a point, from its factors and maps.

struct SurfacePoint {
  vec3 position;
  vec3 normal;
  vec3 mesh_normal;  // Before any map has tilted it.
  vec3 to_eye;
  vec3 albedo;
  real metallic;
  real roughness;
  real occlusion;
  vec3 f0;   // What the part that is not metal reflects head on,
  real f90;  // and at a glancing angle.
  real transmission;
  real translucency;  // glTF's diffuse transmission.
  vec3 translucent_color;
  real clearcoat;
  real clearcoat_roughness;
  vec3 clearcoat_normal;
  vec3 sheen;
  real sheen_roughness;
  real iridescence;
  real film_thickness;
  vec3 grain;  // The way that highlights stretch.
  real anisotropy;
};

// For values from 0 to 1. The polynomial is within 0.06 of an 8-bit step of the curve, and much quicker than pow.
real decode_srgb(real x) {
  return select(x < 0.04045, x * (1.0 / 12.92), 0.0010528 + x * (0.0281067 + x * (0.5630992 + x * (0.5194557 - 0.1117144 * x))));
}

vec3 decode_srgb(vec3 color) {
  return vec3(decode_srgb(color.x), decode_srgb(color.y), decode_srgb(color.z));
}

// In w, how much of the light the surface stops.
vec4 read_color() {
  vec3 color = factors.color;
  real alpha = factors.opacity;
  if (has(point_colors_feature)) {
    vec4 own = point(color_attribute);
    if (has(srgb_point_colors_feature)) own.xyz = decode_srgb(saturate(own.xyz));
    color *= own.xyz;
    alpha *= own.w;
  }
  if (has_map(MAP(color))) {
    vec4 texel = read_map(MAP(color));
    color *= texel.xyz;
    if (!has(opaque_color_map_feature)) alpha *= texel.w;
  }
  if (has_map(MAP(light))) color *= read_map(MAP(light)).xyz;
  if (has_map(MAP(opacity))) {
    vec4 texel = read_map(MAP(opacity));
    alpha *= has(opacity_in_alpha_feature) ? texel.w : red(texel);
  }
  if (has(mask_feature)) alpha = select(alpha >= factors.alpha_cutoff, 1.0, 0.0);
  else if (!has(blend_feature)) alpha = 1.0;
  return vec4(saturate(color), saturate(alpha));
}

vec3 read_emissive() {
  vec3 emissive = factors.emissive;
  if (has_map(MAP(emissive))) emissive *= read_map(MAP(emissive)).xyz;
  return emissive;
}

// The part of a vector that lies across a unit normal, at unit length.
vec3 across_normal(vec3 along, vec3 normal) {
  vec3 across = along - normal * dot(normal, along);
  return across * inversesqrt(max(dot(across, across), 1e-12));
}

// Tangent, bitangent and normal.
mat3 read_axes() {
  vec3 normal = normalize(point(normal_attribute).xyz);
  if (!has(tangents_feature)) return mat3(vec3(0.0), vec3(0.0), normal);
  vec4 own = point(tangent_attribute);
  vec3 tangent = across_normal(own.xyz, normal);
  return mat3(tangent, cross(normal, tangent) * own.w, normal);
}

// A map's tilts and directions lie along the image's own axes, which its UV transform may turn or mirror. This gives
// the axes along the mesh's UVs: the nearest rotation or reflection to the transform, so a scale changes no slope.
mat3 map_axes(IN(mat3) axes, int map) {
  if (!has(turned_maps_feature)) return axes;
  vec3 u_row = mappings[map].u_row, v_row = -mappings[map].v_row;
  real hand = select(u_row.x * v_row.y < u_row.y * v_row.x, -1.0, 1.0);
  vec3 right = vec3(u_row.x + hand * v_row.y, u_row.y - hand * v_row.x, 0.0);
  right *= inversesqrt(max(dot(right, right), 1e-30));
  return mat3(axes * right, axes * vec3(-right.y, right.x, 0.0) * hand, axes[2]);
}

vec3 read_tilt(IN(mat3) axes, int map, float scale) {
  vec3 tilt = read_map(map).xyz * 2.0 - 1.0;
  return map_axes(axes, map) * vec3(tilt.x * scale, tilt.y * scale, max(tilt.z, 1e-3));
}

// Blinn, "Simulation of Wrinkled Surfaces", 1978.
vec3 read_slope(IN(mat3) axes) {
  const int map = MAP(bump);
  Footprint at = footprint_in(map);
  real level = mipmap_level(map, at.span);
  real width = max(at.span.x, 1.0 / mappings[map].width), height = max(at.span.y, 1.0 / mappings[map].height);
  vec2 right = vec2(0.5 * width, 0.0), up = vec2(0.0, -0.5 * height);
  vec3 slope = vec3((red(fetch_map(map, at.place + right, level)) - red(fetch_map(map, at.place - right, level))) / width,
                    (red(fetch_map(map, at.place + up, level)) - red(fetch_map(map, at.place - up, level))) / height, 0.0);
  return map_axes(axes, map) * (slope * (factors.bump_scale / 50.0));
}

vec3 read_normal(IN(mat3) axes) {
  vec3 normal = axes[2];
  if (!has_map(MAP(normal)) && !has_map(MAP(bump))) return normal;
  if (has_map(MAP(normal))) normal = read_tilt(axes, MAP(normal), factors.normal_scale);
  if (has_map(MAP(bump))) normal -= read_slope(axes);
  return normalize(normal);
}

void read_base(INOUT(SurfacePoint) s) {
  s.metallic = has(plain_feature) ? 0.0f : factors.metallic;
  s.roughness = factors.roughness;
  s.transmission = factors.transmission;
  real occlusion = 1.0;
  if (has_map(MAP(metallic_roughness))) {
    vec4 texel = read_map(MAP(metallic_roughness));
    s.roughness *= green(texel);
    if (!has_map(MAP(metallic))) s.metallic *= blue(texel);
    if (has(packed_occlusion_feature)) occlusion = red(texel);
  }
  if (has_map(MAP(metallic))) s.metallic *= red(read_map(MAP(metallic)));
  if (has_map(MAP(transmission))) s.transmission *= red(read_map(MAP(transmission)));
  if (has_map(MAP(occlusion)) && !has(packed_occlusion_feature)) occlusion = red(read_map(MAP(occlusion)));
  s.occlusion = 1.0;
  if (has_map(MAP(occlusion))) s.occlusion = mix(1.0, occlusion, factors.occlusion_strength);
}

void read_specular(INOUT(SurfacePoint) s) {
  s.f90 = 1.0;
  if (has(plain_feature)) {
    s.f0 = vec3(0.04);
  } else if (has(phong_feature)) {
    s.f0 = factors.specular;
    // The roughness whose highlight is as wide (Walter et al., "Microfacet Models for Refraction", 2007).
    s.roughness = sqrt(sqrt(2.0 / (factors.shininess + 2.0)));
  } else if (has(specular_glossiness_feature)) {
    s.f0 = factors.specular;
    if (has_map(MAP(specular_glossiness))) {
      vec4 texel = read_map(MAP(specular_glossiness));
      s.f0 *= texel.xyz;
      s.roughness = 1.0 - (1.0 - s.roughness) * texel.w;
    }
  } else {
    s.f0 = factors.f0;
    s.f90 = factors.specular_strength;
    if (has_map(MAP(specular_tint))) s.f0 *= read_map(MAP(specular_tint)).xyz;
    if (has_map(MAP(specular_strength))) s.f90 *= read_map(MAP(specular_strength)).w;
    s.f0 = min(s.f0, 1.0) * s.f90;
  }
}

void read_layers(INOUT(SurfacePoint) s, IN(mat3) axes) {
  s.clearcoat = factors.clearcoat;
  s.clearcoat_roughness = factors.clearcoat_roughness;
  s.clearcoat_normal = axes[2];
  s.sheen = factors.sheen;
  s.sheen_roughness = factors.sheen_roughness;
  s.iridescence = factors.iridescence;
  s.film_thickness = factors.most_film;
  s.translucency = factors.translucency;
  s.translucent_color = factors.translucent_color;
  if (has_map(MAP(diffuse_transmission))) s.translucency *= read_map(MAP(diffuse_transmission)).w;
  if (has_map(MAP(diffuse_transmission_color))) s.translucent_color *= read_map(MAP(diffuse_transmission_color)).xyz;
  if (has_map(MAP(clearcoat))) s.clearcoat *= red(read_map(MAP(clearcoat)));
  if (has_map(MAP(clearcoat_roughness))) s.clearcoat_roughness *= green(read_map(MAP(clearcoat_roughness)));
  if (has_map(MAP(clearcoat_normal)))
    s.clearcoat_normal = normalize(read_tilt(axes, MAP(clearcoat_normal), factors.clearcoat_normal_scale));
  if (has_map(MAP(sheen))) s.sheen *= read_map(MAP(sheen)).xyz;
  if (has_map(MAP(sheen_roughness))) s.sheen_roughness *= read_map(MAP(sheen_roughness)).w;
  if (has_map(MAP(iridescence))) s.iridescence *= red(read_map(MAP(iridescence)));
  if (has_map(MAP(iridescence_thickness)))
    s.film_thickness = mix(factors.least_film, factors.most_film, green(read_map(MAP(iridescence_thickness))));
}

void read_anisotropy(INOUT(SurfacePoint) s, IN(mat3) axes) {
  s.anisotropy = factors.anisotropy;
  s.grain = vec3(0.0);
  if (!has(anisotropy_feature)) return;
  real along = factors.grain.x, across = factors.grain.y;
  s.grain = axes * vec3(along, across, 0.0);
  if (has_map(MAP(anisotropy))) {
    vec4 texel = read_map(MAP(anisotropy));
    real x = red(texel) * 2.0 - 1.0, y = green(texel) * 2.0 - 1.0;
    s.anisotropy *= blue(texel);
    s.grain = map_axes(axes, MAP(anisotropy)) * vec3(along * x - across * y, across * x + along * y, 0.0);
  }
  s.grain = across_normal(s.grain, s.normal);
}

SurfacePoint read_surface(vec3 albedo) {
  SurfacePoint s;
  mat3 axes = read_axes();
  s.position = point(position_attribute).xyz;
  s.normal = read_normal(axes);
  s.mesh_normal = axes[2];
  s.albedo = albedo;
  read_base(s);
  read_specular(s);
  read_layers(s, axes);
  read_anisotropy(s, axes);
  if (has(eye_feature)) {
    vec4 eye = point(eye_attribute);
    s.to_eye = eye.xyz;
    // The few rays that caught a sharp glint would speckle the matte surface that they light.
    real least = select(eye.w < 0.0, 0.8, 0.0);
    s.roughness = max(s.roughness, least);
    s.clearcoat_roughness = max(s.clearcoat_roughness, least);
  } else {
    s.to_eye = has(perspective_feature) ? -normalize(s.position) : vec3(0.0, 0.0, 1.0);
  }
  return s;
}
