// How a surface reflects light.

struct Reflector {
  vec3 diffuse;
  vec3 f0;
  // The share of even light from all round that is reflected like a mirror, and in all other directions.
  vec3 glossy;
  vec3 scattered;
  float n_v;
};

// Schlick, "An Inexpensive BRDF Model for Physically-based Rendering", 1994.
float schlick_weight(float cosine) {
  float m = saturate(1.0 - cosine), m2 = m * m;
  return m2 * m2 * m;
}

// Trowbridge and Reitz's distribution, times Smith's masking in Heitz's height-correlated form ("Understanding the
// Masking-Shadowing Function in Microfacet-Based BRDFs", 2014), over 4 n.l n.v.
float ggx(float alpha, float n_h, float n_l, float n_v) {
  float a2 = alpha * alpha, d = n_h * n_h * (a2 - 1.0) + 1.0;
  float masking = n_l * sqrt(n_v * n_v * (1.0 - a2) + a2) + n_v * sqrt(n_l * n_l * (1.0 - a2) + a2);
  return a2 / (2.0 * pi * d * d * masking + 1e-12);
}

// The scale and bias on f0 that give GGX's reflectance of even light. Karis's fit, "Physically Based Shading on
// Mobile", 2014.
vec2 ggx_reflectance(float roughness, float n_v) {
  vec4 r = roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
  return vec2(-1.04, 1.04) * (min(r.x * r.x, exp2(-9.28 * n_v)) * r.x + r.y) + r.zw;
}

Reflector make_reflector(Surface s) {
  Reflector r;
  r.n_v = clamp(dot(s.normal, s.to_eye), 1e-3, 1.0);
#ifdef PHONG
  r.f0 = specular_and_shininess.rgb;
  r.glossy = vec3(0.0);
  r.diffuse = r.scattered = s.albedo;
#else
  r.f0 = mix(vec3(0.04), s.albedo, s.metallic);
  // Light that bounces more than once among the microfacets is added back, so that none is lost (Turquin, "Practical
  // Multiple Scattering Compensation for Microfacet Models", 2019).
  vec2 once = ggx_reflectance(s.roughness, r.n_v);
  r.glossy = (r.f0 * once.x + once.y) * (1.0 + r.f0 * (1.0 / (once.x + once.y) - 1.0));
  r.diffuse = r.scattered = s.albedo * (1.0 - s.metallic) * (1.0 - r.glossy);
#endif
  return r;
}

// The radiance toward the eye for unit illuminance from one direction. `spread` is the light's own width, as GGX's alpha.
vec3 reflect_light(Surface s, Reflector r, vec3 to_light, float spread) {
  float n_l = saturate(dot(s.normal, to_light));
  float l_v = dot(to_light, s.to_eye), per_length = inversesqrt(max(2.0 + 2.0 * l_v, 1e-8));
  float n_h = saturate((dot(s.normal, to_light) + dot(s.normal, s.to_eye)) * per_length);
#ifdef PHONG
  // Blinn's highlight, whose peak is the specular colour as a lit matte surface's is its own.
  vec3 highlight = r.f0 * pow(max(n_h, 1e-6), specular_and_shininess.w) / pi;
#else
  float alpha = min(1.0, s.roughness * s.roughness + spread);
  vec3 highlight = mix(r.f0, vec3(1.0), schlick_weight((1.0 + l_v) * per_length)) * ggx(alpha, n_h, n_l, r.n_v);
#endif
  return (r.diffuse / pi + highlight) * n_l;
}
