// What is the same for all of a group's points. The vertex shader hands it on as a flat output, because llvmpipe 22
// reads a fragment shader's uniforms one lane at a time, which took longer than the shading itself.

// There is room for 31 vectors between the stages.
#if defined(MAPS) && MAPS <= 6
#define MAP_ROWS_ARE_HANDED_ON
#endif

struct Constants {
  vec4 perspective_and_exposure;
  vec4 to_environment[3];  // A rotation's columns. The first's w is the intensity.
  vec4 soft_boxes[3];  // The ways toward the studio's key light, fill and rim.
  vec4 studio_card;
  vec4 ambient_and_light_count;

  vec4 base_color;
  vec4 emissive_and_cutoff;
  vec4 factors;  // Metallic, roughness and transmission.
  vec4 specular_and_shininess;
  vec4 f0_and_strength;
  vec4 map_strengths;  // Normal, bump, occlusion and the clear coat's normal.
  vec4 clearcoat_factors;  // Strength and roughness.
  vec4 sheen_factors;  // Colour and roughness.
  vec4 film_factors;  // Strength, index of refraction, and the least and most thickness.
  vec4 anisotropy_factors;  // Direction and strength.
#ifdef MAP_ROWS_ARE_HANDED_ON
  vec4 map_rows[2 * MAPS];
#endif
};
