// Light from single directions.

// How much of a light is in sight. The studio's key light is number 0.
float unshadowed(int light) {
#ifdef TRACED_SHADOWS
  return light < 16 ? point(shadows_attribute + light / 4)[light % 4] : 1.0;
#else
  return 1.0;
#endif
}

#ifdef STUDIO

// A photographer's three soft boxes, which move with the camera.
vec3 studio_light(Surface s, Reflector r, Openness e) {
#ifdef TRACED_SHADOWS
  vec3 key_share = vec3(unshadowed(0));
#else
  vec3 key_share = 0.5 + 0.5 * e.matte;
#endif
  return (reflect_light(s, r, given.soft_boxes[0].xyz, 0.02) * vec3(2.62, 2.54, 2.42) * key_share +
          (reflect_light(s, r, given.soft_boxes[1].xyz, 0.16) * vec3(0.52, 0.55, 0.60) + reflect_light(s, r, given.soft_boxes[2].xyz, 0.12) * 0.8) * e.matte) *
         given.to_environment[0].w;
}

#endif

#ifdef LIGHTS

// The scene's own, as glTF's KHR_lights_punctual defines them. Three for each light:
//   its position and 1, or the way toward it and 0;
//   its colour times its intensity, and 1 / its range;
//   its direction and an offset, scaled so that the dot product fades a spot from 1 to 0.
uniform vec4 lights[3 * LIGHTS];

vec3 punctual_light(Surface s, Reflector r) {
  vec3 radiance = vec3(0.0);
  for (int i = 0; i < int(given.ambient_and_light_count.w); ++i) {
    vec4 place = lights[3 * i], power = lights[3 * i + 1];
    vec3 to_light = place.xyz - s.position * place.w;
    float squared = max(dot(to_light, to_light), 1e-20);
    to_light *= inversesqrt(squared);
    float reach = squared * power.w * power.w, cone = saturate(dot(lights[3 * i + 2], vec4(-to_light, 1.0)));
    radiance += reflect_light(s, r, to_light, 0.002) * power.rgb *
                (saturate(1.0 - reach * reach) * cone * cone / squared * unshadowed(i + 1));
  }
  return radiance;
}

#endif
