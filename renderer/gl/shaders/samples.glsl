// Reading the samples that surfaces were drawn to.

layout(binding = one_color_unit) uniform sampler2D one_color;
layout(binding = one_depth_unit) uniform sampler2D one_depth;
layout(binding = four_colors_unit) uniform sampler2DMS four_colors;
layout(binding = four_depths_unit) uniform sampler2DMS four_depths;

// Its alpha is 0 if it shows nothing, -1 if it shows a surface that cavities do not darken, and else 1.
vec4 sample_color(int number) {
  ivec2 place = ivec2(gl_FragCoord.xy);
  return tile.samples == 1 ? texelFetch(one_color, place, 0) : texelFetch(four_colors, place, number);
}

float sample_nearness(int number) {
  ivec2 place = ivec2(gl_FragCoord.xy);
  float depth = (tile.samples == 1 ? texelFetch(one_depth, place, 0) : texelFetch(four_depths, place, number)).x;
  return tile.cavity_search.nothing + max(depth - tile.farthest_depth, 0.0) * tile.nearness_per_depth;
}
