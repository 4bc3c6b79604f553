// The terms that reflections are made of.

// Schlick, "An Inexpensive BRDF Model for Physically-based Rendering", 1994.
real schlick_weight(real cosine) {
  real m = saturate(1.0 - cosine), m2 = m * m;
  return m2 * m2 * m;
}

// Trowbridge and Reitz's distribution, times Smith's masking in Heitz's height-correlated form ("Understanding the
// Masking-Shadowing Function in Microfacet-Based BRDFs", 2014), over 4 n.l n.v.
real ggx(real alpha, real n_h, real n_l, real n_v) {
  real a2 = alpha * alpha, d = n_h * n_h * (a2 - 1.0) + 1.0;
  real masking = n_l * sqrt(n_v * n_v * (1.0 - a2) + a2) + n_v * sqrt(n_l * n_l * (1.0 - a2) + a2);
  return a2 / (2.0 * pi * d * d * masking + 1e-12);
}

// The same with an alpha for each of two axes. The vectors are along those axes and the normal.
real stretched_ggx(vec2 alpha, vec3 h, vec3 l, vec3 v) {
  vec3 stretch = vec3(alpha.x, alpha.y, 1.0);
  real d = dot(h / stretch, h / stretch), masking = l.z * length(v * stretch) + v.z * length(l * stretch);
  return 1.0 / (2.0 * pi * alpha.x * alpha.y * d * d * max(masking, 1e-6));
}

// The share of even light that one bounce off GGX reflects, and the part of that which Schlick's weight takes.
// Least-squares fits to the integrals, within 0.05 and 0.013 where n.v is above 0.2.
vec2 ggx_reflectance(real roughness, real n_v) {
  real a = roughness * roughness, m = 1.0 - n_v;
  real lost = a * a * (0.0144 + 1.7582 * a + n_v * (10.022 + 4.0876 * n_v)) /
               (a * a * (11.04 + n_v) + n_v * (8.07 * n_v + 2.4025 * a));
  real glancing = (schlick_weight(n_v) + a * m * (1.7 * m * m - 0.0551)) * (n_v + 0.2083) /
                   (n_v + 0.2083 + a * (1.8934 + 21.253 * a));
  return vec2(1.0 - lost, clamp(glancing, 0.0, 1.0 - lost));
}

// The gain from light that bounces again and again among the microfacets, so that a white surface loses none. Each
// bounce tints it once more (Kulla and Conty, "Revisiting Physically Based Shading at Imageworks", 2017).
vec3 multiple_scattering(vec3 f0, vec2 once, real roughness) {
  real mean_lost = 0.6 * roughness * roughness;  // By one bounce, over all directions.
  vec3 mean_fresnel = f0 * (20.0 / 21.0) + 1.0 / 21.0;
  return 1.0 + mean_fresnel * ((1.0 - mean_lost) * (1.0 - once.x)) / (once.x * (1.0 - mean_fresnel * mean_lost));
}

vec3 glossy_reflectance(vec3 f0, real f90, vec2 once, real roughness) {
  return (f0 * (once.x - once.y) + f90 * once.y) * multiple_scattering(f0, once, roughness);
}

// Sheen is a thin layer of upright fibres, as in Zeltner, Burley and Chiang, "Practical Multiple-Scattering Sheen Using
// Linearly Transformed Cosines", 2022. These two are least-squares fits to their tables.

// The share of the light from an eye's direction that the fibres scatter.
real sheen_reflectance(real roughness, real n_v) {
  real r = max(roughness, 0.07), x = max(n_v, 0.05), steepness = x / r;
  return (0.642 + 0.129 * r) * exp2(-steepness * (1.658 - 1.755 * x + 1.456 * steepness)) + 0.04 * r * r * r * r;
}

// How that light is spread, times n.l: a cosine lobe that is flattened toward the horizon. It sums to 1.
real sheen_lobe(real roughness, real n_l, real n_v) {
  real r = max(roughness, 0.07), flat_by = r * (0.884 * r + 2.307 * n_v) / (1.0 + 2.652 * n_v * r);
  real squared = flat_by * flat_by, stretched = mix(squared, 1.0, n_l * n_l);
  return n_l * squared / (pi * stretched * stretched);
}
