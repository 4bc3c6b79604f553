// The scene's own lights, as glTF's KHR_lights_punctual defines them.
#ifdef LIGHTS

uniform vec4 ambient_and_light_count;
// Three for each light:
//   its position and 1, or the way toward it and 0;
//   its colour times its intensity, and 1 / its range;
//   its direction and an offset, scaled so that the dot product fades a spot from 1 to 0.
uniform vec4 lights[3 * MOST_LIGHTS];

vec3 punctual_light(Surface s, Reflector r) {
  vec3 radiance = vec3(0.0);
  for (int i = 0; i < 3 * int(ambient_and_light_count.w); i += 3) {
    vec3 to_light = lights[i].xyz - s.position * lights[i].w;
    float squared = max(dot(to_light, to_light), 1e-20);
    to_light *= inversesqrt(squared);
    float reach = squared * lights[i + 1].w * lights[i + 1].w;
    float cone = saturate(dot(lights[i + 2], vec4(-to_light, 1.0)));
    radiance += reflect_light(s, r, to_light, 0.002) * lights[i + 1].rgb * (saturate(1.0 - reach * reach) * cone * cone / squared);
  }
  return radiance;
}

#endif
