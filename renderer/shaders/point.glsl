// Each fragment shades one point from a list. renderer/draw/points.h describes the attributes.

layout(binding = 0) uniform samplerBuffer points;
layout(location = 0) uniform int columns;
layout(location = 1) uniform int points_per_attribute;

const int position_attribute = 0;
const int normal_attribute = 1;
const int color_attribute = 2;
const int uv0_attribute = 3;
const int uv1_attribute = 4;
const int tangent_attribute = 5;

const float pi = 3.14159265;

vec4 point(int which) {
  return texelFetch(points, which * points_per_attribute + int(gl_FragCoord.y) * columns + int(gl_FragCoord.x));
}

float saturate(float value) {
  return clamp(value, 0.0, 1.0);
}
