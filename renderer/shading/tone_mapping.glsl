// From scene light to the display's range, still linear.

real min_of(vec3 value) {
  return min(value.x, min(value.y, value.z));
}

// Khronos PBR Neutral: colours stay true until they near white.
vec3 neutral_tone(vec3 color) {
  const float sheen = 0.04f, knee = 0.8f - sheen, bleaching = 0.15f;
  real darkest = min_of(color);
  color -= vec3(select(darkest < 2.0 * sheen, darkest - darkest * darkest * (0.25 / sheen), sheen));
  real peak = max(max_of(color), knee);
  real new_peak = 1.0 - (1.0 - knee) * (1.0 - knee) / (peak + (1.0 - 2.0 * knee));
  return mix(vec3(new_peak), color * (new_peak / peak), 1.0 / (bleaching * (peak - new_peak) + 1.0));
}

// That curve takes away the sheen that real surfaces have. Light that was reflected with none gets it first.
vec3 keep_through_tone_map(vec3 color) {
  if (!has(neutral_tone_feature)) return color;
  real darkest = min_of(color);
  return color + select(darkest < 0.04, 0.4 * sqrt(darkest) - darkest, 0.04);
}

// Stephen Hill's fit to the ACES reference and output transforms.
vec3 aces_tone(vec3 color) {
  color = color * (1.0 / 0.6) * mat3(vec3(0.59719, 0.35458, 0.04823), vec3(0.07600, 0.90834, 0.01566), vec3(0.02840, 0.13383, 0.83777));
  color = (color * (color + 0.0245786) - 0.000090537) / (color * (0.983729 * color + 0.4329510) + 0.238081);
  color = color * mat3(vec3(1.60475, -0.53108, -0.07367), vec3(-0.10208, 1.10813, -0.00605), vec3(-0.00327, -0.07276, 1.07602));
  // The look includes a gamma of 2.2, so this undoes the sRGB curve that the picture will get instead.
  return decode_srgb(pow(max(saturate(color), 1e-9), vec3(1.0 / 2.2)));
}

vec3 tone_map(vec3 color) {
  color = min(color, 1e6);
  if (has(neutral_tone_feature)) color = neutral_tone(color);
  if (has(aces_tone_feature)) color = aces_tone(color);
  return saturate(color);
}
