// Light from single directions.

// How much of a light is in sight. The studio's key light is number 0.
real unshadowed(int light) {
  if (!has(shadows_feature) || shadows_attribute + light / 4 >= attribute_count) return 1.0;
  return point(shadows_attribute + light / 4)[light % 4];
}

// A photographer's three soft boxes, which move with the camera.
vec3 studio_light(IN(SurfacePoint) s, IN(Reflector) r, IN(Openness) e) {
  vec3 key_share = has(shadows_feature) ? vec3(unshadowed(0)) : 0.5 + 0.5 * e.matte;
  vec3 key = reflect_light(s, r, lighting.key_light, 0.02f) * vec3(2.62, 2.54, 2.42);
  vec3 fill = reflect_light(s, r, lighting.fill_light, 0.16f) * vec3(0.52, 0.55, 0.60);
  vec3 rim = reflect_light(s, r, lighting.rim_light, 0.12f) * 0.8;
  return (key * key_share + (fill + rim) * e.matte) * lighting.environment_intensity;
}

vec3 lamp_light(IN(SurfacePoint) s, IN(Reflector) r) {
  vec3 radiance = vec3(0.0);
  for (int i = 0; i < lighting.lamp_count; ++i) {
    vec3 to_light = lamps[i].place - s.position * lamps[i].is_near;
    real squared = max(dot(to_light, to_light), 1e-20);
    to_light *= inversesqrt(squared);
    real reach = squared * lamps[i].per_range * lamps[i].per_range;
    real cone = saturate(lamps[i].cone_offset - dot(to_light, lamps[i].cone_axis));
    radiance += reflect_light(s, r, to_light, 0.002f) * lamps[i].power *
                (saturate(1.0 - reach * reach) * cone * cone / squared * unshadowed(i + 1));
  }
  return radiance;
}
