// Finishes a pixel: the mean of its samples over the backdrop, in sRGB and with straight alpha.

layout(binding = one_sample_unit) uniform sampler2D one_sample;
layout(binding = four_samples_unit) uniform sampler2DMS four_samples;

layout(location = 0) out vec4 pixel;

vec4 mean_of_samples(ivec2 place) {
  if (tile.samples == 1) return texelFetch(one_sample, place, 0);
  return 0.25 * (texelFetch(four_samples, place, 0) + texelFetch(four_samples, place, 1) +
                 texelFetch(four_samples, place, 2) + texelFetch(four_samples, place, 3));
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
  vec4 color = mean_of_samples(ivec2(gl_FragCoord.xy));
  if (color.w < 1.0) color += backdrop() * (1.0 - color.w);
  vec4 straight = color.w < 0.5 / 255.0 ? vec4(0.0) : vec4(encode_srgb(saturate(color.xyz / color.w)), color.w);
  // A driver may round either way when it stores a byte.
  pixel = floor(straight * 255.0 + 0.5) / 255.0;
}
