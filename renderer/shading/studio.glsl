// The default light: a photographer's studio, which moves with the camera. It is a formula and not a picture, so it
// costs no memory and no time to start.
//
//                 overhead
//            key  ________                The soft boxes have edges, which a polished surface mirrors. Dark flags
//           ,--,            ,-,  rim      stand along the horizon between them, over a pale floor. Metal looks like
//           '--'   model    '-'           metal because it shows both.
//          #####################  flags
//           camera      [ ]  fill

// A smooth step from -0.5 to 0.5, as `t` goes from -1 to 1.
real soft_edge(real t) {
  t = clamp(t, -1.0, 1.0);
  return t * (0.75 - 0.25 * t * t);
}

// How much of a blurred view lies between two edges. Blurring spreads the strip's light and loses none.
real in_strip(real place, float half_width, real per_blur) {
  return soft_edge((place + half_width) * per_blur) - soft_edge((place - half_width) * per_blur);
}

real soft_box_radiance(IN(SoftBox) box, vec3 direction, real per_blur) {
  return in_strip(dot(direction, box.across), box.half_width, per_blur) *
         in_strip(dot(direction, box.up), box.half_height, per_blur) * saturate(2.0 * dot(direction, box.toward)) *
         (box.illuminance / (4.0f * box.half_width * box.half_height));
}

// What a surface of this roughness mirrors. `key_share` is how much of the key light is in sight.
vec3 studio_radiance(vec3 direction, real roughness, real key_share) {
  const float floor_radiance = 0.5f, wall_radiance = 0.52f;
  // The half width, as a sine, of a smooth step that blurs as much as GGX does.
  real per_blur = 1.0 / min(0.04 + 2.2 * roughness * roughness, 1.33);
  real above_floor = 0.5 + soft_edge((direction.y + 0.16) * per_blur);
  // They stand at the sides. Straight behind is what glass shows, and in front what a face toward the camera does.
  real ahead = dot(direction, lighting.front);
  real flags = in_strip(direction.y - 0.04, 0.2f, per_blur) * saturate(min(1.55 - 1.5 * ahead, 6.0 * ahead + 4.9));
  real room = mix(floor_radiance * (1.2 + 0.7 * direction.y), wall_radiance * (0.8 + 0.35 * direction.y), above_floor);
  // A white card on the left, whose light falls off, gives flat metal a gradient.
  real card = saturate(dot(direction, lighting.card) * 1.6 - 0.6);
  room += card * card * card * min(0.35 + 0.1 * per_blur, 0.6);
  // Light lies on the walls and floor in soft bands. A flat face mirrors only a little of the room, and would
  // otherwise have one colour.
  real turns = dot(direction, lighting.bands) + 0.25, wave = soft_edge(4.0 * abs(turns - floor(turns) - 0.5) - 1.0);
  room *= 1.0 + wave * clamp(0.3 * per_blur - 0.45, 0.0, 1.0);
  real boxes = soft_box_radiance(lighting.key, direction, per_blur) * key_share +
               soft_box_radiance(lighting.fill, direction, per_blur) +
               soft_box_radiance(lighting.rim, direction, per_blur) +
               soft_box_radiance(lighting.overhead, direction, per_blur);
  return vec3(room * (1.0 - 0.94 * flags) * lighting.room + boxes);
}

// What a white matte surface shows of the room and the box overhead. The key and the fill are lights of their own, and
// the rim is flagged so that it shows only in reflections.
vec3 studio_irradiance(vec3 normal) {
  return vec3((0.27 + 0.02 * normal.y + 0.05 * dot(normal, lighting.card)) * lighting.room +
              saturate(dot(normal, lighting.overhead.toward)) * (lighting.overhead.illuminance / pi));
}

// No real paint is wholly black, and one that was would show no form. A map's blacks were photographed, and need no help.
vec3 studio_albedo(vec3 color) {
  real lacking = saturate(1.0 - max_of(color) * (1.0 / 0.22));
  return color + lacking * lacking * 0.085;
}
