// A photographer's studio that moves with the camera: three soft boxes, under a bright ceiling and over a grey floor.
#ifdef STUDIO

const vec3 key_direction = normalize(vec3(-0.50, 0.68, 0.54));
const vec3 fill_direction = normalize(vec3(0.82, 0.02, 0.57));
const vec3 rim_direction = normalize(vec3(0.45, 0.55, -0.70));

// The room's radiance in a direction, blurred from a sharp horizon at 0 to an even slope at 1.
vec3 studio_room(vec3 direction, float blur) {
  float horizon = mix(0.08, 1.3, blur);
  return mix(vec3(0.13, 0.125, 0.12), vec3(0.40, 0.41, 0.43), smoothstep(-horizon, horizon, direction.y + 0.1));
}

vec3 studio_light(Surface s, Reflector r) {
  vec3 room = r.scattered * studio_room(s.normal, 1.0) +
              r.glossy * studio_room(reflect(-s.to_eye, s.normal), s.roughness) * 1.5;
  return room * s.occlusion + reflect_light(s, r, key_direction, 0.07) * vec3(2.25, 2.19, 2.09) +
         reflect_light(s, r, fill_direction, 0.16) * vec3(0.52, 0.55, 0.60) * s.occlusion +
         reflect_light(s, r, rim_direction, 0.12) * 0.7 * s.occlusion;
}

#endif
