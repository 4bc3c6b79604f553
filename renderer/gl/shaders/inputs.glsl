// What the GL renderer tells its shaders, beside what shading is told. C++ reads these structs too (inputs.h).

// The binding points of blocks,
const int tile_binding = 0;
const int material_binding = 1;
const int lamps_binding = 0;
const int factors_binding = 1;
const int placements_binding = 2;
const int mesh_binding = 3;
const int probes_binding = 4;
// and the texture units, of which a material's maps have the first.
const int map_count = 23;
const int panorama_unit = map_count;
const int blurred_panorama_unit = map_count + 1;
const int one_color_unit = map_count + 2;
const int one_depth_unit = map_count + 3;
const int four_colors_unit = map_count + 4;
const int four_depths_unit = map_count + 5;
const int nearness_unit = map_count + 6;
const int cell_nearness_unit = map_count + 7;
const int sharp_shades_unit = map_count + 8;
const int soft_shades_unit = map_count + 9;

// Those of cavity_passes.frag.glsl, in order.
const int resolving_pass = 0;
const int picking_pass = 1;
const int shading_pass = 2;
const int softening_pass = 3;
const int cavity_pass_count = 4;

// The part of the picture that is being drawn. GL takes its top row for the bottom one, so rows are read back in order.
struct Tile {
  Lighting lighting;
  Cavities cavity_search;
  vec4 background;  // Linear and premultiplied.
  vec4 sample_xs;   // Where a pixel's samples lie in it.
  vec4 sample_ys;
  vec2 corner;  // In the picture.
  vec2 size;
  vec2 center;  // These two are as a View has them.
  vec2 focal;
  vec2 sky_focal;   // Zero if no sky shows.
  vec2 depth_line;  // The slope and offset that take z from view space to clip space.
  float farthest_depth;  // As the depth buffer has it.
  float nearness_per_depth;
  int samples;
  uint features;
};

// What all the drawables of one draw call have in common.
struct MaterialState {
  Mapping mappings[map_count];
  uint features;
  uint maps;
  uint darkens_in_cavities;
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
