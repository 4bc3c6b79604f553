// How a surface reflects light: glTF's layers of clear coat, sheen, gloss, and matte or glass.

struct Reflector {
  float n_v;
  vec3 f0;
  float f90;
  vec3 gain;  // On a highlight, from multiple scattering and the layers above.
  // What becomes of even light from all round. With the sheen's and the coat's, these sum to at most 1.
  vec3 glossy;
  vec3 scattered;
  vec3 transmitted;
  vec3 sheen;
  float coat;
  float under_coat;
};

Reflector make_reflector(Surface s) {
  Reflector r;
  r.n_v = clamp(dot(s.normal, s.to_eye), 1e-3, 1.0);
  r.transmitted = r.sheen = r.glossy = vec3(0.0);
  r.coat = 0.0;
  r.under_coat = 1.0;
#ifdef PHONG
  r.scattered = s.albedo;
#else
  vec3 dielectric = s.f0, metal = s.albedo;
#ifdef IRIDESCENCE
  vec3 film = thin_film(mix(dielectric, metal, s.metallic), given.film_factors.y, s.film.y, r.n_v);
  dielectric = mix(dielectric, film, s.film.x);
  metal = mix(metal, film, s.film.x);
#endif
  vec2 once = ggx_reflectance(s.roughness, r.n_v);
  vec3 polish = glossy_reflectance(dielectric, s.f90, once);
  r.f0 = mix(dielectric, metal, s.metallic);
  r.f90 = mix(s.f90, 1.0, s.metallic);

  float through = 1.0;
#ifdef CLEARCOAT
  vec2 coat_once = ggx_reflectance(s.clearcoat.y, clamp(dot(s.clearcoat_normal, s.to_eye), 1e-3, 1.0));
  r.coat = s.clearcoat.x * glossy_reflectance(vec3(0.04), 1.0, coat_once).x;
  through = r.under_coat = 1.0 - r.coat;
#endif
#ifdef SHEEN
  vec3 sheen = s.sheen.rgb * sheen_reflectance(s.sheen.a, r.n_v);
  r.sheen = sheen * through;
  through *= 1.0 - max_of(sheen);
#endif
  r.gain = multiple_scattering(r.f0, once) * through;
  r.glossy = mix(polish, glossy_reflectance(metal, 1.0, once), s.metallic) * through;
  r.scattered = s.albedo * ((1.0 - s.metallic) * (1.0 - max_of(polish)) * through);
#ifdef TRANSMISSION
  r.transmitted = r.scattered * s.transmission;
  r.scattered -= r.transmitted;
#endif
#endif
  return r;
}

// The radiance toward the eye for unit illuminance from one direction. `spread` is the light's own width, as GGX's alpha.
vec3 reflect_light(Surface s, Reflector r, vec3 to_light, float spread) {
  float n_l = saturate(dot(s.normal, to_light));
  float l_v = dot(to_light, s.to_eye), per_length = inversesqrt(max(2.0 + 2.0 * l_v, 1e-8));
  vec3 halfway = (to_light + s.to_eye) * per_length;
  float n_h = saturate(dot(s.normal, halfway));
#ifdef PHONG
  // Blinn's highlight, whose peak is the specular colour as a lit matte surface's is its own.
  return (r.scattered + s.f0 * pow(max(n_h, 1e-6), given.specular_and_shininess.w)) * (n_l / pi);
#else
  float alpha = min(1.0, s.roughness * s.roughness + spread), glancing = schlick_weight((1.0 + l_v) * per_length);
#ifdef ANISOTROPY
  mat3 axes = mat3(s.grain, cross(s.normal, s.grain), s.normal);
  float lobe = stretched_ggx(vec2(mix(alpha, 1.0, s.anisotropy * s.anisotropy), alpha), halfway * axes, to_light * axes,
                             vec3((s.to_eye * axes).xy, r.n_v));
#else
  float lobe = ggx(alpha, n_h, n_l, r.n_v);
#endif
  vec3 radiance = r.scattered / pi + mix(r.f0, vec3(r.f90), glancing) * r.gain * lobe;
#ifdef SHEEN
  radiance += s.sheen.rgb * (r.under_coat * sheen_lobe(s.sheen.a, n_h, n_l, r.n_v));
#endif
  radiance *= n_l;
#ifdef CLEARCOAT
  vec3 cosines = clamp(s.clearcoat_normal * mat3(halfway, to_light, s.to_eye), vec3(0.0, 0.0, 1e-3), vec3(1.0));
  radiance += s.clearcoat.x * mix(0.04, 1.0, glancing) * cosines.y *
              ggx(min(1.0, s.clearcoat.y * s.clearcoat.y + spread), cosines.x, cosines.y, cosines.z);
#endif
  return radiance;
#endif
}
