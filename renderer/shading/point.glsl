// Each fragment shades one point from a list. renderer/cpu/gather/points.h describes the attributes.

layout(binding = 0) uniform samplerBuffer points;
flat in Constants given;

const int position_attribute = 0;
const int normal_attribute = 1;
const int color_attribute = 2;
const int uv0_attribute = 3;
const int uv1_attribute = 4;
const int tangent_attribute = 5;
const int eye_attribute = 6;
const int surroundings_attribute = 7;
const int reflection_attribute = 8;
const int coat_attribute = 9;
const int transmission_attribute = 10;
const int shadows_attribute = 11;

const float pi = 3.14159265;

vec4 point(int which) {
  return texelFetch(points, which * PAGE_SIZE + int(gl_FragCoord.y) * COLUMNS + int(gl_FragCoord.x));
}

float max_of(vec3 value) {
  return max(value.x, max(value.y, value.z));
}

float saturate(float value) {
  return clamp(value, 0.0, 1.0);
}
