// What renderer/shading/cavities.glsl asks of its host. A fragment is a cell if `runs_on_cells`, and else a pixel.

layout(binding = nearness_unit) uniform sampler2D nearness_and_share;  // Of the tile's pixels.
layout(binding = cell_nearness_unit) uniform sampler2D cell_nearness;  // These three are of the whole picture.
layout(binding = sharp_shades_unit) uniform sampler2D sharp_shades;
layout(binding = soft_shades_unit) uniform sampler2D soft_shades;

#define cavities tile.cavity_search

bool is_within(ivec2 place, ivec2 size) {
  return all(lessThan(uvec2(place), uvec2(size)));
}

vec2 texel_or(sampler2D grid, ivec2 size, ivec2 place, float outside) {
  vec2 texel = texelFetch(grid, clamp(place, ivec2(0), size - 1), 0).xy;
  return is_within(place, size) ? texel : vec2(outside);
}

float nearness_at(int x, int y) {
  ivec2 place = ivec2(gl_FragCoord.xy) + ivec2(x, y);
  if (runs_on_cells) return texel_or(cell_nearness, textureSize(cell_nearness, 0), place, cavities.nothing).x;
  return texel_or(nearness_and_share, ivec2(tile.size), place, cavities.nothing).x;
}

vec2 shade_at(int x, int y) {
  return texel_or(sharp_shades, textureSize(sharp_shades, 0), ivec2(gl_FragCoord.xy) + ivec2(x, y), 0.0);
}

vec2 shade_of_cells() {
  vec2 place = (floor(gl_FragCoord.xy) + tile.corner - float(cavities.cell_size / 2)) / float(cavities.cell_size);
  vec2 share = fract(place);
  ivec2 first = ivec2(floor(place)), size = textureSize(soft_shades, 0);
  return mix(mix(texel_or(soft_shades, size, first, 0.0), texel_or(soft_shades, size, first + ivec2(1, 0), 0.0), share.x),
             mix(texel_or(soft_shades, size, first + ivec2(0, 1), 0.0), texel_or(soft_shades, size, first + 1, 0.0), share.x),
             share.y);
}
