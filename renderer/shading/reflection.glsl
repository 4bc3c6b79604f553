// How a surface reflects light: glTF's layers of clear coat, sheen, gloss, and matte or glass.

struct Reflector {
  real n_v;
  vec3 f0;
  real f90;
  vec3 gain;  // On a highlight, from multiple scattering and the layers above.
  // What becomes of even light from all round. With the sheen's and the coat's, these sum to at most 1.
  vec3 glossy;
  vec3 scattered;
  vec3 transmitted;
  vec3 diffused;  // Through the surface, from behind.
  vec3 sheen;
  real coat;
  real under_coat;
};

real max_of(vec3 value) {
  return max(value.x, max(value.y, value.z));
}

Reflector make_reflector(IN(SurfacePoint) s) {
  Reflector r;
  r.n_v = clamp(dot(s.normal, s.to_eye), 1e-3, 1.0);
  r.transmitted = r.diffused = r.sheen = r.glossy = r.gain = vec3(0.0);
  r.f0 = s.f0;
  r.f90 = s.f90;
  r.coat = 0.0;
  r.under_coat = 1.0;
  r.scattered = s.albedo;
  if (has(phong_feature)) return r;

  vec3 dielectric = s.f0, metal = s.albedo;
  if (has(iridescence_feature)) {
    vec3 film = thin_film(mix(dielectric, metal, s.metallic), factors.iridescence_ior, s.film_thickness, r.n_v);
    dielectric = mix(dielectric, film, s.iridescence);
    metal = mix(metal, film, s.iridescence);
  }
  vec2 once = ggx_reflectance(s.roughness, r.n_v);
  r.glossy = glossy_reflectance(dielectric, s.f90, once, s.roughness);
  real matte = 1.0 - max_of(r.glossy);
  r.f0 = dielectric;
  if (!has(plain_feature)) {
    r.f0 = mix(dielectric, metal, s.metallic);
    r.f90 = mix(s.f90, 1.0, s.metallic);
    r.glossy = mix(r.glossy, glossy_reflectance(metal, 1.0, once, s.roughness), s.metallic);
    matte *= 1.0 - s.metallic;
  }

  real through = 1.0;
  if (has(clearcoat_feature)) {
    vec2 coat_once = ggx_reflectance(s.clearcoat_roughness, clamp(dot(s.clearcoat_normal, s.to_eye), 1e-3, 1.0));
    r.coat = s.clearcoat * glossy_reflectance(vec3(0.04), 1.0, coat_once, s.clearcoat_roughness).x;
    through = r.under_coat = 1.0 - r.coat;
  }
  if (has(sheen_feature)) {
    vec3 sheen = s.sheen * sheen_reflectance(s.sheen_roughness, r.n_v);
    r.sheen = sheen * through;
    through *= 1.0 - max_of(sheen);
  }
  r.gain = multiple_scattering(r.f0, once, s.roughness) * through;
  r.glossy *= through;
  r.scattered *= matte * through;
  if (has(transmission_feature)) {
    r.transmitted = r.scattered * s.transmission;
    r.scattered -= r.transmitted;
  }
  if (has(translucent_feature)) {
    real unbent = has(transmission_feature) ? s.transmission : real(0.0);
    r.diffused = s.translucent_color * (matte * through * s.translucency * (1.0 - unbent));
    r.scattered *= 1.0 - s.translucency;
  }
  return r;
}

vec3 halfway_to(IN(SurfacePoint) s, vec3 to_light) {
  return (to_light + s.to_eye) * inversesqrt(max(2.0 + 2.0 * dot(to_light, s.to_eye), 1e-8));
}

// The radiance toward the eye for unit illuminance from one direction, from all but the gloss and the clear coat.
vec3 scatter_light(IN(SurfacePoint) s, IN(Reflector) r, vec3 to_light) {
  real cosine = dot(s.normal, to_light), n_l = saturate(cosine);
  vec3 radiance = r.scattered * (n_l * (1.0 / pi));
  // Blinn's highlight, whose peak is the specular colour as a lit matte surface's is its own.
  if (has(phong_feature))
    radiance += s.f0 * (pow(max(dot(s.normal, halfway_to(s, to_light)), 1e-6), factors.shininess) * n_l * (1.0 / pi));
  if (has(sheen_feature)) radiance += r.sheen * sheen_lobe(s.sheen_roughness, n_l, r.n_v);
  if (has(translucent_feature)) radiance += r.diffused * (saturate(-cosine) * (1.0 / pi));
  return radiance;
}

// The same from all of the surface.
vec3 reflect_light(IN(SurfacePoint) s, IN(Reflector) r, vec3 to_light) {
  const float spread = 0.002f;  // A lamp's own width, as GGX's alpha. Without it a mirror would show no highlight.
  vec3 radiance = scatter_light(s, r, to_light);
  if (has(phong_feature)) return radiance;

  vec3 halfway = halfway_to(s, to_light);
  real n_l = saturate(dot(s.normal, to_light)), n_h = saturate(dot(s.normal, halfway));
  real alpha = min(s.roughness * s.roughness + spread, 1.0), glancing = schlick_weight(dot(halfway, s.to_eye)), lobe;
  if (has(anisotropy_feature)) {
    mat3 axes = mat3(s.grain, cross(s.normal, s.grain), s.normal);
    vec3 to_eye = s.to_eye * axes;
    lobe = stretched_ggx(vec2(mix(alpha, 1.0, s.anisotropy * s.anisotropy), alpha), halfway * axes, to_light * axes,
                         vec3(to_eye.x, to_eye.y, r.n_v));
  } else {
    lobe = ggx(alpha, n_h, n_l, r.n_v);
  }
  radiance += mix(r.f0, vec3(r.f90), glancing) * r.gain * (lobe * n_l);
  if (has(clearcoat_feature)) {
    vec3 cosines = saturate(s.clearcoat_normal * mat3(halfway, to_light, s.to_eye));
    real coat_alpha = min(s.clearcoat_roughness * s.clearcoat_roughness + spread, 1.0);
    radiance += vec3(s.clearcoat * mix(0.04, 1.0, glancing) * cosines.y * ggx(coat_alpha, cosines.x, cosines.y, max(cosines.z, 1e-3)));
  }
  return radiance;
}
