// Light from all around: a panorama, the studio, or none.

vec2 panorama_place(vec3 direction) {
  vec3 d = mat3(lighting.to_environment_x, lighting.to_environment_y, lighting.to_environment_z) * direction;
  return vec2(0.5 + atan(d.z, d.x + 1e-12) * (0.5 / pi), atan(sqrt(d.x * d.x + d.z * d.z), d.y) * (1.0 / pi));
}

// How much of a light is in sight. The studio's key light is number 0.
real unshadowed(int light) {
  if (!has(shadows_feature) || shadows_attribute + light / 4 >= attribute_count) return 1.0;
  return point(shadows_attribute + light / 4)[light % 4];
}

// What a surface of this roughness mirrors.
vec3 environment_radiance(vec3 direction, real roughness) {
  if (has(panorama_feature)) {
    // The first blurred layer is for a roughness of one layer's share, and the panorama itself for none.
    vec2 place = panorama_place(direction);
    real layers = roughness * (lighting.panorama_layers - 1.0), share = saturate(layers);
    return mix(fetch_panorama(place), fetch_blurred_panorama(place, layers - 1.0), share * share) * lighting.environment_intensity;
  }
  if (!has(studio_feature)) return vec3(0.0);
  return studio_radiance(direction, roughness, unshadowed(0)) * lighting.environment_intensity;
}

// What a white matte surface shows.
vec3 environment_irradiance(vec3 normal) {
  if (has(panorama_feature))
    return fetch_blurred_panorama(panorama_place(normal), lighting.panorama_layers - 1.0) * lighting.environment_intensity;
  if (!has(studio_feature)) return vec3(0.0);
  return studio_irradiance(normal) * lighting.environment_intensity;
}

// A glossy reflection, as the round lobe that is most like it.
struct Lobe {
  vec3 direction;
  real roughness;
};

// It leans toward the normal on a rough surface. On one that reflects little head on, Fresnel's term favours the
// glancing part of the lobe, which is narrower and leans less. These are least-squares fits to the mean direction of
// GGX's lobe and to its spread, within 5 degrees and 0.1.
Lobe mirrored(vec3 normal, vec3 to_eye, real roughness, real head_on) {
  real alpha = roughness * roughness, n_v = dot(normal, to_eye), m = saturate(1.0 - n_v), m2 = m * m;
  // A model is most likely to block its own glancing directions. With no rays to tell, they count for less. Under a
  // panorama, occlusion tells of the part that is nearby.
  real metal = clamp(2.5 * head_on - 0.1, has(reflection_feature) ? 0.0f : has(panorama_feature) ? 0.35f : 0.7f, 1.0);
  real toward_mirror = (1.0 - alpha + alpha * m2 * (0.72 - 0.72 * metal)) /
                       (1.0 + alpha * mix(m2 - 0.42, 1.68 * m2 - 0.3, metal));
  real widening = m * mix(0.7 * alpha - 0.51, 0.31 * m2 - 0.08, metal);
  return Lobe(normalize(mix(normal, normal * (2.0 * n_v) - to_eye, toward_mirror)), min(roughness * (1.0 + widening), 1.0));
}

vec3 environment_radiance(IN(Lobe) lobe) {
  return environment_radiance(lobe.direction, lobe.roughness);
}

bool has_probes() {
  return has(panorama_feature) && lighting.probes.columns > 0;
}

// The share of the environment's light that nearby surfaces hide, from the four probes around the point in the picture.
// A probe is a position and, in w, its occlusion. One that lies off the point's plane, or far along it, is on another
// surface. If all four are, nothing is known, and the point is left open.
real probed_occlusion(IN(SurfacePoint) s) {
  const float weight_of_none = 0.0005f;
  float columns = float(lighting.probes.columns), rows = float(lighting.probes.rows);
  real per_depth = has(perspective_feature) ? 1.0 / max(-s.position.z, 1e-12) : real(1.0);
  real x = clamp(lighting.probes.center.x + lighting.probes.focal.x * s.position.x * per_depth, 0.0, columns - 1.01);
  real y = clamp(lighting.probes.center.y + lighting.probes.focal.y * s.position.y * per_depth, 0.0, rows - 1.01);
  real left = floor(x), top = floor(y), sum = 0.0, total = weight_of_none;
  for (int row = 0; row < 2; ++row) {
    for (int column = 0; column < 2; ++column) {
      vec4 probe = fetch_probe((top + float(row)) * columns + left + float(column));
      // In the grid's spacings.
      vec3 offset = (probe.xyz - s.position) * (lighting.probes.focal.x * per_depth);
      real height = dot(offset, s.mesh_normal), apart = min(1.0 + 2.0 * height * height + 0.01 * dot(offset, offset), 1e9);
      real weight = (1.01 - abs(x - left - float(column))) * (1.01 - abs(y - top - float(row))) / (apart * apart);
      sum += weight * probe.w;
      total += weight;
    }
  }
  return sum / total;
}

// How much of the light from all around reaches a point, as a matte surface and a glossy one take it.
struct Openness {
  vec3 matte;
  real glossy;
};

Openness find_openness(IN(SurfacePoint) s, IN(Reflector) r) {
  if (has(reflection_feature)) return Openness(vec3(point(surroundings_attribute).w), point(reflection_attribute).w);
  if (!has(surroundings_feature) && !has_probes() && !has_map(MAP(occlusion)) && !has(tangents_feature))
    return Openness(vec3(1.0), 1.0);
  // A normal that a map has tilted faces partly into its own surface.
  real open = s.occlusion * (0.5 + 0.5 * dot(s.normal, s.mesh_normal));
  if (has(surroundings_feature)) open = min(open, point(surroundings_attribute).w);
  if (has_probes()) open = min(open, 1.0 - probed_occlusion(s));
  // What stands in the way is taken to be of the same colour and as brightly lit, and gives some light back.
  vec3 matte = open / (1.0 - s.albedo * (0.7 * (1.0 - open)));
  // The glossy share is from the same notes by Lagarde and de Rousiers.
  real glossy = saturate(pow(r.n_v + open, exp2(-16.0 * s.roughness * s.roughness - 1.0)) - 1.0 + open);
  if (has(tangents_feature)) {
    // So may what it mirrors.
    real above = dot(reflect(-s.to_eye, s.normal), s.mesh_normal), width = 0.1 + s.roughness * s.roughness;
    glossy *= saturate(1.0 + above / width);
  }
  return Openness(matte, mix(glossy, 1.0, 0.7 * (1.0 - glossy) * max_of(r.glossy)));
}

vec3 environment_light(IN(SurfacePoint) s, IN(Reflector) r, IN(Openness) e) {
  vec3 normal = s.normal;
  if (has(anisotropy_feature)) {
    // A stretched lobe is stood in for by a normal bent across the grain (McAuley, "Rendering the World of Far Cry 4", 2015).
    vec3 across = cross(s.normal, s.grain);
    real straight = 1.0 - s.anisotropy * (1.0 - s.roughness);
    normal = normalize(mix(cross(cross(across, s.to_eye), across), normal, straight * straight * straight * straight));
  }
  vec3 matte = environment_irradiance(s.normal) * e.matte;
  vec3 glossy = environment_radiance(mirrored(normal, s.to_eye, s.roughness, max_of(r.f0))) * e.glossy;
  if (has(surroundings_feature)) matte += point(surroundings_attribute).xyz;
  if (has(reflection_feature)) glossy += point(reflection_attribute).xyz;
  vec3 radiance = r.scattered * matte + r.glossy * glossy;
  if (has(sheen_feature) || has(translucent_feature)) {
    vec3 behind = environment_irradiance(-s.normal);
    // Sheen takes its light from near the horizon, which the two sides share.
    radiance += r.sheen * mix(matte, behind * e.matte, 0.4 - 0.4 * s.sheen_roughness * s.sheen_roughness);
    if (has(behind_feature)) behind = behind * point(behind_attribute).w + point(behind_attribute).xyz;
    radiance += r.diffused * behind;
  }
  if (has(clearcoat_feature)) {
    vec4 ahead = has(reflection_feature) ? point(coat_attribute) : vec4(vec3(0.0), e.glossy);
    Lobe lobe = mirrored(s.clearcoat_normal, s.to_eye, s.clearcoat_roughness, 0.04);
    radiance += r.coat * (environment_radiance(lobe) * ahead.w + ahead.xyz);
  }
  if (has(transmission_feature)) radiance += r.transmitted * point(transmission_attribute).xyz;
  return radiance;
}
