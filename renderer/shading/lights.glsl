// Light from single directions.

// What the studio's soft boxes give to all but the gloss, which mirrors them as a part of the environment.
vec3 studio_light(IN(SurfacePoint) s, IN(Reflector) r, IN(Openness) e) {
  vec3 key_share = has(shadows_feature) ? vec3(unshadowed(0)) : 0.5 + 0.5 * e.matte;
  vec3 key = scatter_light(s, r, lighting.key.toward) * (vec3(1.015, 1.0, 0.98) * lighting.key.illuminance);
  vec3 fill = scatter_light(s, r, lighting.fill.toward) * (vec3(0.95, 1.0, 1.07) * lighting.fill.illuminance);
  return (key * key_share + fill * e.matte) * lighting.environment_intensity;
}

vec3 lamp_light(IN(SurfacePoint) s, IN(Reflector) r) {
  vec3 radiance = vec3(0.0);
  for (int i = 0; i < lighting.lamp_count; ++i) {
    vec3 to_light = lamps[i].place - s.position * lamps[i].is_near;
    real squared = max(dot(to_light, to_light), 1e-20);
    to_light *= inversesqrt(squared);
    real reach = squared * lamps[i].per_range * lamps[i].per_range;
    real cone = saturate(lamps[i].cone_offset - dot(to_light, lamps[i].cone_axis));
    radiance += reflect_light(s, r, to_light) * lamps[i].power *
                (saturate(1.0 - reach * reach) * cone * cone / squared * unshadowed(i + 1));
  }
  return radiance;
}
