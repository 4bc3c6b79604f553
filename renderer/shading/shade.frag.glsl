// The one place where a point gets its colour, on every device.

out vec4 result;

#ifdef RADIANCE
#define EXPOSURE 1.0
#else
#define EXPOSURE given.perspective_and_exposure.y
#endif

vec3 shade(Surface s) {
  Reflector r = make_reflector(s);
  Openness e = find_openness(s, r);
  vec3 reflected = environment_light(s, r, e), without_sheen = s.emissive * r.under_coat;
#ifdef STUDIO
  reflected += studio_light(s, r, e);
#endif
#ifdef LIGHTS
  reflected += punctual_light(s, r);
  without_sheen += (s.albedo - r.transmitted) * given.ambient_and_light_count.rgb * e.matte;
#endif
#if defined(PHONG)
  return keep_through_tone_map((reflected + without_sheen) * EXPOSURE);
#elif defined(LIGHTS)
  return reflected * EXPOSURE + keep_through_tone_map(without_sheen * EXPOSURE);
#else
  return (reflected + without_sheen) * EXPOSURE;
#endif
}

void main() {
  vec4 color = read_color();
#if defined(SKY)
  vec4 direction_and_blur = point(normal_attribute);
  color.rgb = environment_radiance(normalize(direction_and_blur.xyz), direction_and_blur.w) * EXPOSURE;
#elif defined(UNLIT_GLOW)
  color.rgb = min(color.rgb + read_emissive(), 1.0);
#elif !defined(UNLIT)
  Surface s = read_surface(color.rgb, given.perspective_and_exposure.x > 0.0);
#ifdef LOBE
  result = vec4(s.normal, s.roughness);
  return;
#endif
  color.rgb = shade(s);
#endif
#if !defined(UNLIT) && !defined(RADIANCE)
  color.rgb = clamp(tone_map(min(color.rgb, 1e6)), 0.0, 1.0);
#endif
  result = vec4(color.rgb * color.a, color.a);
}
