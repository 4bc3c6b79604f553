// Records which triangle covers a sample: as the sample's id or, with LAYERS, as one more entry in a list.

layout(location = 2) uniform int first_id;

#ifdef LAYERS
layout(early_fragment_tests) in;
layout(location = 3) uniform int layer_width;
layout(location = 4) uniform int layer_sample;
layout(std430, binding = 0) buffer Layers {
  uint count;
  uvec2 layers[];
};

void main() {
  if (gl_HelperInvocation) return;
  uint place = atomicAdd(count, 1u);
  int pixel = int(gl_FragCoord.y) * layer_width + int(gl_FragCoord.x);
  if (place < layers.length()) layers[place] = uvec2(4 * pixel + layer_sample, first_id + gl_PrimitiveID);
}
#else
out uvec4 id;

void main() {
  id = uvec4(first_id + gl_PrimitiveID);
}
#endif
