// What shading is told. The structs are laid out as std140 has them, so the same bytes serve C++ and a uniform block.

// The attributes of a point on a surface, in view space. Each is one vec4.
const int position_attribute = 0;  // In w, how far the smooth surface that the normals imply lies above it.
const int normal_attribute = 1;    // Of any length, on the side that is seen. For the sky, a direction and a blur.
const int color_attribute = 2;
const int uv0_attribute = 3;  // u and v, then how much of each a pixel spans.
const int uv1_attribute = 4;
const int tangent_attribute = 5;  // The way u rises. In w, the sign that makes cross(normal, tangent) the way v rises.
// For a point that a ray found: the way back along it and, in w, how much of a pixel's colour the point makes, or -1 if
// it only lights a matte surface.
const int eye_attribute = 6;
// The tracer's findings. The first three are the mean radiance from other surfaces and, in w, the share of the
// environment that is in sight.
const int surroundings_attribute = 7;
const int reflection_attribute = 8;
const int coat_attribute = 9;
const int transmission_attribute = 10;  // The radiance from behind.
const int behind_attribute = 11;  // As the surroundings, but on the far side of a translucent surface.
const int shadows_attribute = 12;  // Four of these: how much of each light is in sight. The studio's key light is first.
const int attribute_count = 16;

// Features, which has() asks for. First those of a whole picture,
const uint perspective_feature = 1u << 0;
const uint studio_feature = 1u << 1;
const uint panorama_feature = 1u << 2;
const uint lights_feature = 1u << 3;
const uint neutral_tone_feature = 1u << 4;
const uint aces_tone_feature = 1u << 5;
// then those of a material,
const uint sky_feature = 1u << 6;
const uint unlit_feature = 1u << 7;
const uint phong_feature = 1u << 8;
const uint specular_glossiness_feature = 1u << 9;
const uint plain_feature = 1u << 10;  // No metal, and the usual colourless polish.
const uint blend_feature = 1u << 11;
const uint mask_feature = 1u << 12;
const uint point_colors_feature = 1u << 13;
const uint srgb_point_colors_feature = 1u << 14;
const uint opaque_color_map_feature = 1u << 15;  // Its alpha holds something other than opacity.
const uint opacity_in_alpha_feature = 1u << 16;
const uint packed_occlusion_feature = 1u << 17;  // It is the red of the map of metal and roughness.
const uint tangents_feature = 1u << 18;
const uint turned_maps_feature = 1u << 19;  // A map that holds directions lies turned or mirrored on the UVs.
const uint clearcoat_feature = 1u << 20;
const uint sheen_feature = 1u << 21;
const uint iridescence_feature = 1u << 22;
const uint anisotropy_feature = 1u << 23;
const uint translucent_feature = 1u << 24;
// and those of points that have the attribute of that name.
const uint eye_feature = 1u << 25;
const uint surroundings_feature = 1u << 26;
const uint reflection_feature = 1u << 27;
const uint transmission_feature = 1u << 28;
const uint shadows_feature = 1u << 29;
const uint behind_feature = 1u << 30;

// One of the studio's lights: a rectangle, whose half sizes are the sines of the angles that they span.
struct SoftBox {
  vec3 toward;
  float illuminance;
  vec3 across;
  float half_width;
  vec3 up;
  float half_height;
};

// The places in the picture where occlusion was measured. It projects as a View does, but counts in probes.
struct ProbeGrid {
  vec2 focal;
  vec2 center;
  int columns;  // 0 if there are none.
  int rows;
};

// What a whole picture is lit by.
struct Lighting {
  vec3 to_environment_x;  // The columns of a rotation from view space.
  float environment_intensity;
  vec3 to_environment_y;
  float exposure;
  vec3 to_environment_z;
  int lamp_count;
  float panorama_layers;
  vec3 front;  // The way toward the studio's open side, where the camera stands.
  float room;  // How bright its walls and floor are.
  vec3 ambient;
  int is_draft;
  vec3 card;  // The way toward its white card.
  vec3 bands;  // The way across the bands of light on its walls, times how many there are in a radian.
  SoftBox key;
  SoftBox fill;
  SoftBox rim;
  SoftBox overhead;
  ProbeGrid probes;
};

// One of the scene's own lights, as glTF's KHR_lights_punctual defines them.
struct Lamp {
  vec3 place;  // Its position if `is_near` is 1, or the way toward it if that is 0.
  float is_near;
  vec3 power;  // Its colour times its intensity.
  float per_range;
  vec3 cone_axis;  // With the offset, it is scaled so that a dot product fades a spot from 1 to 0.
  float cone_offset;
};

// A material's factors. Material, in renderer/scene, says what they mean.
struct Factors {
  vec3 color;
  float opacity;
  vec3 emissive;
  float alpha_cutoff;
  vec3 specular;
  float shininess;
  vec3 f0;
  float specular_strength;
  vec3 sheen;
  float sheen_roughness;
  vec3 translucent_color;
  float translucency;
  float metallic;
  float roughness;
  float transmission;
  float normal_scale;
  float bump_scale;
  float occlusion_strength;
  float clearcoat;
  float clearcoat_roughness;
  float clearcoat_normal_scale;
  float iridescence;
  float iridescence_ior;
  float least_film;
  float most_film;
  float anisotropy;
  vec2 grain;
};

// How a map lies on a mesh.
struct Mapping {
  vec3 u_row;  // From (u, v, 1) to a place in the image, whose rows run from the top.
  float width;
  vec3 v_row;
  float height;
  int uv_attribute;
};

// Two neighbours, on opposite sides of a pixel or a cell that cavities.glsl darkens.
struct NeighbourPair {
  int x;
  int y;
  float per_distance;  // In pixels.
  float weight;
};

const int most_pixel_pairs = 4;
const int cell_pair_count = 16;

struct Cavities {
  float nothing;  // The nearness of a sample that shows no surface. It is above 0 only in perspective.
  float focal;    // Pixels to a unit, at a distance of 1 if in perspective.
  int pixel_pairs;
  int cell_size;  // In pixels. It is 0 if the picture gets no such shading.
  NeighbourPair pairs[most_pixel_pairs + cell_pair_count];
};
