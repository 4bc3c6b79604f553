layout(location = 0) in vec3 position;
// These are a Placement's.
layout(location = 1) in mat3 linear;
layout(location = 4) in vec3 pivot;
layout(location = 5) in vec3 offset;
layout(location = 6) in uint number;
// The planes of Drawable::sections.
layout(location = 7) in mat3x4 sections;

out float gl_ClipDistance[3];
flat out uint placement_number;
// Faces that coincide must tie in depth, whichever programs draw them.
invariant gl_Position;

void main() {
  precise vec3 placed = linear * (position - pivot) + offset;
  float divisor = is_in_perspective() ? -placed.z : 1.0;
  gl_Position = vec4((tile.focal * placed.xy + (tile.center - 0.5 * tile.size) * divisor) * (2.0 / tile.size),
                     tile.depth_line.x * placed.z + tile.depth_line.y, divisor);
  placement_number = number;
  for (int i = 0; i < 3; ++i) gl_ClipDistance[i] = dot(sections[i], vec4(placed, 1.0));
}
