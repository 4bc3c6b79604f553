// The one place where a point gets its colour, on every device.

// Toward the eye, times the exposure.
vec3 light_from(IN(SurfacePoint) s, float exposure) {
  Reflector r = make_reflector(s);
  Openness e = find_openness(s, r);
  vec3 reflected = environment_light(s, r, e), without_sheen = read_emissive() * r.under_coat;
  if (has(studio_feature)) reflected += studio_light(s, r, e);
  if (has(lights_feature)) {
    reflected += lamp_light(s, r);
    without_sheen += (s.albedo - r.transmitted) * lighting.ambient * e.matte;
  }
  if (has(phong_feature)) return keep_through_tone_map((reflected + without_sheen) * exposure);
  if (has(lights_feature)) return reflected * exposure + keep_through_tone_map(without_sheen * exposure);
  return (reflected + without_sheen) * exposure;
}

// Linear and premultiplied. What the camera sees is exposed and tone mapped, and what a ray found is plain radiance.
vec4 shade_point() {
  vec4 color = read_color();
  if (has(unlit_feature)) {
    color.xyz = min(color.xyz + read_emissive(), 1.0);
  } else {
    float exposure = has(eye_feature) ? 1.0f : lighting.exposure;
    if (has(sky_feature)) {
      vec4 direction_and_blur = point(normal_attribute);
      color.xyz = environment_radiance(normalize(direction_and_blur.xyz), direction_and_blur.w) * exposure;
    } else {
      if (has(studio_feature) && !has(lights_feature) && !has_map(MAP(color))) color.xyz = studio_albedo(color.xyz);
      color.xyz = light_from(read_surface(color.xyz), exposure);
    }
    if (!has(eye_feature)) color.xyz = tone_map(color.xyz);
  }
  // Whether a ray stops at a surface was settled when it met it.
  if (has(eye_feature)) color.w = 1.0;
  return vec4(color.xyz * color.w, color.w);
}

// The normal and the roughness, which say where rays should go.
vec4 read_lobe() {
  SurfacePoint s = read_surface(vec3(0.0));
  return vec4(s.normal, s.roughness);
}
