// The one place where a point gets its colour, on every device.

uniform vec4 perspective_and_exposure;

out vec4 premultiplied;

vec3 shade(Surface s) {
  Reflector r = make_reflector(s);
  vec3 reflected = vec3(0.0), without_sheen = s.emissive;
#ifdef STUDIO
  reflected += studio_light(s, r);
#endif
#ifdef LIGHTS
  reflected += punctual_light(s, r);
  without_sheen += s.albedo * ambient_and_light_count.rgb * s.occlusion;
#endif
  float exposure = perspective_and_exposure.y;
#if defined(PHONG)
  return keep_through_tone_map((reflected + without_sheen) * exposure);
#elif defined(LIGHTS)
  return reflected * exposure + keep_through_tone_map(without_sheen * exposure);
#else
  return (reflected + without_sheen) * exposure;
#endif
}

void main() {
  vec4 color = read_color();
#ifndef UNLIT
  vec3 radiance = shade(read_surface(color.rgb, perspective_and_exposure.x > 0.0));
  color.rgb = clamp(tone_map(min(radiance, 1e6)), 0.0, 1.0);
#endif
  premultiplied = vec4(color.rgb * color.a, color.a);
}
