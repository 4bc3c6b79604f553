// From scene light to the display's range, still linear.
#if defined(TONE_NEUTRAL)

// Khronos PBR Neutral: colours stay true until they near white.
vec3 tone_map(vec3 color) {
  const float sheen = 0.04, knee = 0.8 - sheen, bleaching = 0.15;
  float darkest = min(color.r, min(color.g, color.b));
  color -= darkest < 2.0 * sheen ? darkest - darkest * darkest / (4.0 * sheen) : sheen;
  float peak = max(knee, max(color.r, max(color.g, color.b)));
  float new_peak = 1.0 - (1.0 - knee) * (1.0 - knee) / (peak + 1.0 - 2.0 * knee);
  return mix(vec3(new_peak), color * (new_peak / peak), 1.0 / (bleaching * (peak - new_peak) + 1.0));
}

// That curve takes away the sheen that real surfaces have. Light that was reflected with none gets it first.
vec3 keep_through_tone_map(vec3 color) {
  float darkest = min(color.r, min(color.g, color.b));
  return color + (darkest < 0.04 ? 0.4 * sqrt(darkest) - darkest : 0.04);
}

#else

vec3 keep_through_tone_map(vec3 color) {
  return color;
}

#if defined(TONE_ACES)
// Stephen Hill's fit to the ACES reference and output transforms.
vec3 tone_map(vec3 color) {
  color = color / 0.6 * mat3(0.59719, 0.35458, 0.04823, 0.07600, 0.90834, 0.01566, 0.02840, 0.13383, 0.83777);
  color = (color * (color + 0.0245786) - 0.000090537) / (color * (0.983729 * color + 0.4329510) + 0.238081);
  color = color * mat3(1.60475, -0.53108, -0.07367, -0.10208, 1.10813, -0.00605, -0.00327, -0.07276, 1.07602);
  // The look includes a gamma of 2.2, so this undoes the sRGB curve that the picture will get instead.
  vec3 shown = pow(clamp(color, 1e-9, 1.0), vec3(1.0 / 2.2));
  return mix(shown / 12.92, pow((shown + 0.055) / 1.055, vec3(2.4)), greaterThan(shown, vec3(0.04045)));
}
#else
vec3 tone_map(vec3 color) {
  return color;
}
#endif

#endif
