// Covers the viewport with a strip of two triangles.

uniform Constants constants;
flat out Constants given;

void main() {
  given = constants;
  gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0, 0.0, 1.0);
}
