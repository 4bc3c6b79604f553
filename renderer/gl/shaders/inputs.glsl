// What the GL renderer tells its shaders, beside what shading is told. C++ reads these structs too (inputs.h).

// The binding points of blocks,
const int tile_binding = 0;
const int material_binding = 1;
const int lamps_binding = 0;
const int factors_binding = 1;
const int placements_binding = 2;
const int mesh_binding = 3;
// and the texture units, of which a material's maps have the first.
const int map_count = 23;
const int panorama_unit = map_count;
const int blurred_panorama_unit = map_count + 1;
const int one_sample_unit = map_count + 2;
const int four_samples_unit = map_count + 3;

// The part of the picture that is being drawn. GL takes its top row for the bottom one, so rows are read back in order.
struct Tile {
  Lighting lighting;
  vec4 background;  // Linear and premultiplied.
  vec4 sample_xs;   // Where a pixel's samples lie in it.
  vec4 sample_ys;
  vec2 size;
  vec2 center;  // These two are as a View has them.
  vec2 focal;
  vec2 sky_focal;   // Zero if no sky shows.
  vec2 depth_line;  // The slope and offset that take z from view space to clip space.
  int samples;
  uint features;
};

// What all the drawables of one draw call have in common.
struct MaterialState {
  Mapping mappings[map_count];
  uint features;
  uint maps;
};

// Where a mesh's arrays start in its block, in words. Those that it lacks are at 0.
struct MeshArrays {
  uint indices;
  uint positions;
  uint normals;
  uint corner_normals;
  uint colors;
  uint uv0;
  uint uv1;
  uint tangents;
};

// A drawable and its surface. A position goes to mat3(x_axis, y_axis, z_axis) * (position - pivot) + offset.
struct Placement {
  vec3 x_axis;
  uint number;  // Its own. Before GL 4.6, a shader is not told where a draw's instances start.
  vec3 y_axis;
  uint group;
  vec3 z_axis;
  uint tangent_uv_set;
  vec3 pivot;
  uint has_made_tangents;
  vec3 offset;
  vec3 normal_x_axis;
  vec3 normal_y_axis;
  vec3 normal_z_axis;
  vec4 tint;
  MeshArrays arrays;
};
