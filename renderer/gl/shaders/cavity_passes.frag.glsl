// The passes that come before a pixel can be darkened. Each is a program, in which `cavity_pass` is a constant.

layout(location = 0) out vec2 found;

vec2 resolve_pixel() {
  vec2 resolved = resolve_nearness(sample_nearness(0), sample_nearness(1), sample_nearness(2), sample_nearness(3));
  vec4 alphas = vec4(sample_color(0).w, sample_color(1).w, sample_color(2).w, sample_color(3).w);
  return vec2(resolved.x, min(resolved.y, dot(max(alphas, 0.0), vec4(0.25))));
}

void main() {
  if (cavity_pass == resolving_pass) {
    found = resolve_pixel();
  } else if (cavity_pass == picking_pass) {
    ivec2 pixel = ivec2(gl_FragCoord.xy) * cavities.cell_size + cavities.cell_size / 2 - ivec2(tile.corner);
    if (!is_within(pixel, ivec2(tile.size))) discard;
    found = texelFetch(nearness_and_share, pixel, 0).xy;
  } else {
    found = cavity_pass == shading_pass ? cell_shade() : softened_shade();
  }
}
