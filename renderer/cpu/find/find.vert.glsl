layout(location = 0) in vec3 position;

layout(location = 0) uniform mat4 to_clip;
layout(location = 1) uniform vec4 pivot;

void main() {
  gl_Position = to_clip * vec4(position - pivot.xyz, 1.0);
}
