// Light from all around: a panorama, the studio, or none.

mat3 environment_turn() {
  return mat3(given.to_environment[0].xyz, given.to_environment[1].xyz, given.to_environment[2].xyz);
}

#if defined(PANORAMA)

layout(binding = 1) uniform sampler2D sharp_panorama;
layout(binding = 2) uniform sampler3D blurred_panorama;  // PANORAMA layers, the first for roughness 1 / PANORAMA.

vec2 panorama_place(vec3 direction) {
  vec3 d = environment_turn() * direction;
  return vec2(0.5 + atan(d.z, d.x + 1e-12) / (2.0 * pi), atan(length(d.xz), d.y) / pi);
}

// What a surface of this roughness mirrors.
vec3 environment_radiance(vec3 direction, float roughness) {
  vec2 place = panorama_place(direction);
  vec3 blurred = textureLod(blurred_panorama, vec3(place, roughness - 0.5 / PANORAMA), 0.0).rgb;
  float share = saturate(roughness * PANORAMA);
  return mix(textureLod(sharp_panorama, place, 0.0).rgb, blurred, share * share) * given.to_environment[0].w;
}

// What a white matte surface shows.
vec3 environment_irradiance(vec3 normal) {
  return textureLod(blurred_panorama, vec3(panorama_place(normal), 1.0), 0.0).rgb * given.to_environment[0].w;
}

#elif defined(STUDIO)

// A bright ceiling over a grey floor. The soft boxes are in lights.glsl.
vec3 studio_room(float height, float blur) {
  float horizon = mix(0.08, 1.3, blur);
  return mix(vec3(0.18, 0.175, 0.17), vec3(0.66, 0.67, 0.70), smoothstep(-horizon, horizon, height + 0.1)) *
         given.to_environment[0].w;
}

// A tall white card on the left gives polished things a streak of light to show their shape by.
vec3 environment_radiance(vec3 direction, float roughness) {
  float edge = mix(0.03, 0.6, roughness);
  float card = smoothstep(-edge, edge, dot(direction, given.studio_card.xyz) - 0.8);
  return studio_room(direction.y, roughness) + 0.7 * card * given.to_environment[0].w;
}

vec3 environment_irradiance(vec3 normal) {
  return studio_room(normal.y, 1.0) * 0.65;
}

#else

vec3 environment_radiance(vec3 direction, float roughness) {
  return vec3(0.0);
}

vec3 environment_irradiance(vec3 normal) {
  return vec3(0.0);
}

#endif

// Where most of a glossy reflection comes from. It leans toward the normal on a rough surface (Lagarde and de
// Rousiers, "Moving Frostbite to Physically Based Rendering", 2014).
vec3 mirrored(vec3 normal, vec3 to_eye, float roughness) {
  float alpha = roughness * roughness;
  return normalize(mix(normal, reflect(-to_eye, normal), (1.0 - alpha) * (sqrt(1.0 - alpha) + alpha)));
}

// How much of the light from all around reaches a point, as a matte surface and a glossy one take it.
struct Openness {
  vec3 matte;
  float glossy;
  vec3 matte_bounce;  // Radiance from other surfaces.
  vec3 glossy_bounce;
};

Openness find_openness(Surface s, Reflector r) {
#ifdef TRACED_BOUNCES
  vec4 around = point(surroundings_attribute), ahead = point(reflection_attribute);
  return Openness(vec3(around.w), ahead.w, around.rgb, ahead.rgb);
#elif defined(TRACED_SURROUNDINGS) || defined(OCCLUSION_MAP)
  vec4 around = vec4(0.0, 0.0, 0.0, 1.0);
#ifdef TRACED_SURROUNDINGS
  around = point(surroundings_attribute);
#endif
  float open = min(s.occlusion, around.w);
  // What stands in the way is taken to be of the same colour and as brightly lit, and gives some light back.
  vec3 matte = open / (1.0 - 0.7 * s.albedo * (1.0 - open));
  // The glossy share is from the same notes by Lagarde and de Rousiers.
  float glossy = saturate(pow(r.n_v + open, exp2(-16.0 * s.roughness * s.roughness - 1.0)) - 1.0 + open);
  return Openness(matte, mix(glossy, 1.0, 0.7 * (1.0 - glossy) * max_of(r.glossy)), around.rgb, vec3(0.0));
#else
  return Openness(vec3(1.0), 1.0, vec3(0.0), vec3(0.0));
#endif
}

vec3 environment_light(Surface s, Reflector r, Openness e) {
  vec3 normal = s.normal;
#ifdef ANISOTROPY
  // A stretched lobe is stood in for by a normal bent across the grain (McAuley, "Rendering the World of Far Cry 4", 2015).
  vec3 across = cross(s.normal, s.grain);
  float straight = 1.0 - s.anisotropy * (1.0 - s.roughness);
  normal = normalize(mix(cross(cross(across, s.to_eye), across), normal, straight * straight * straight * straight));
#endif
  vec3 radiance = (r.scattered + r.sheen) * (environment_irradiance(s.normal) * e.matte + e.matte_bounce);
  radiance += r.glossy * (environment_radiance(mirrored(normal, s.to_eye, s.roughness), s.roughness) * e.glossy + e.glossy_bounce);
#ifdef CLEARCOAT
  #ifdef TRACED_BOUNCES
  vec4 ahead = point(coat_attribute);
#else
  vec4 ahead = vec4(0.0, 0.0, 0.0, e.glossy);
#endif
  radiance += r.coat * (environment_radiance(mirrored(s.clearcoat_normal, s.to_eye, s.clearcoat.y), s.clearcoat.y) * ahead.w + ahead.rgb);
#endif
#ifdef TRANSMISSION
  radiance += r.transmitted * point(transmission_attribute).rgb;
#endif
  return radiance;
}
