// Airy's sum of the waves that bounce within a film over a base with reflectance f0. The result is the f0 that gives
// that colour through Schlick's weight at this angle.
vec3 thin_film(vec3 f0, real ior, real nanometres, real n_v) {
  // What twelve bands of light, evenly spaced in frequency from 700 to 400 nm, add to linear sRGB. From Wyman, Sloan
  // and Shirley's fit to the CIE observer, 2013.
  const float band_colors[36] = {
      0.0458,  -0.0026, -0.0009, 0.3470,  -0.0369, -0.0045, 0.6017,  0.0270,  -0.0198,
      0.3015,  0.2579,  -0.0418, -0.0508, 0.3805,  -0.0447, -0.1621, 0.3013,  -0.0126,
      -0.1026, 0.1277,  0.0634,  -0.0400, 0.0295,  0.2125,  0.0063,  -0.0226, 0.3454,
      0.0315,  -0.0382, 0.3219,  0.0170,  -0.0196, 0.1532,  0.0046,  -0.0039, 0.0280};
  ior = mix(1.0, ior, smoothstep(0.0, 0.03, nanometres));
  real inside = sqrt(max(1.0 - (1.0 - n_v * n_v) / (ior * ior), 0.0)), weight = min(schlick_weight(n_v), 0.99);
  vec3 root = sqrt(min(f0, 0.9999)), base_ior = (1.0 + root) / (1.0 - root), mismatch = (ior - base_ior) / (ior + base_ior);
  // Amplitudes, negative where a wave turns over.
  real top = -sqrt(mix((ior - 1.0) * (ior - 1.0) / ((ior + 1.0) * (ior + 1.0)), 1.0, weight));
  vec3 bottom = sign(mismatch) * sqrt(mix(mismatch * mismatch, vec3(1.0), schlick_weight(inside)));
  vec3 color = vec3(0.0);
  for (int band = 0; band < 12; ++band) {
    real per_wavelength = mix(1.0 / 700.0, 1.0 / 400.0, (float(band) + 0.5) / 12.0);
    vec3 crossed = bottom * (2.0 * top * cos(4.0 * pi * ior * nanometres * inside * per_wavelength));
    color += vec3(band_colors[3 * band], band_colors[3 * band + 1], band_colors[3 * band + 2]) *
             (top * top + bottom * bottom + crossed) / (1.0 + top * top * bottom * bottom + crossed + 1e-6);
  }
  return saturate((color - weight) / (1.0 - weight));
}
