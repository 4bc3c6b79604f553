// Finishes a pixel: the mean of its samples over the backdrop, in sRGB and with straight alpha.

layout(location = 0) out vec4 pixel;

vec4 mean_of_samples() {
  return 0.25 * (abs(sample_color(0)) + abs(sample_color(1)) + abs(sample_color(2)) + abs(sample_color(3)));
}

vec4 backdrop() {
  if (tile.sky_focal.x == 0.0) return tile.background;
  vec3 direction = normalize(vec3(unproject(gl_FragCoord.xy, tile.sky_focal), -1.0));
  return vec4(tone_map(environment_radiance(direction, 0.0) * lighting.exposure), 1.0);
}

vec3 encode_srgb(vec3 color) {
  return mix(1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, 12.92 * color, lessThan(color, vec3(0.0031308)));
}

void main() {
  vec4 color = mean_of_samples();
  if (color.w < 1.0) color += backdrop() * (1.0 - color.w);
  vec4 straight = color.w < 0.5 / 255.0 ? vec4(0.0) : vec4(encode_srgb(saturate(color.xyz / color.w)), color.w);
  if (cavities.cell_size > 0) {
    float share = texelFetch(nearness_and_share, ivec2(gl_FragCoord.xy), 0).y;
    if (share > 0.0) straight.xyz *= saturate(cavity_shade(share));
  }
  // A driver may round either way when it stores a byte.
  pixel = floor(straight * 255.0 + 0.5) / 255.0;
}
