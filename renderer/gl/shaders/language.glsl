// The words that renderer/shading adds to GLSL, so that it can also be read as C++.

#define real float
#define IN(Type) Type
#define INOUT(Type) inout Type
#define MAP(slot) slot##_slot

const float pi = 3.14159265;

float select(bool holds, float yes, float no) {
  return holds ? yes : no;
}
float saturate(float value) {
  return clamp(value, 0.0, 1.0);
}
vec3 saturate(vec3 value) {
  return clamp(value, 0.0, 1.0);
}
