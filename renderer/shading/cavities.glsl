// Darkens steps, pockets and holes in a finished picture, from the depths of nearby pixels alone. Without it, faces that
// are parallel have one colour.
//
// Nearness is 1 / distance in perspective and -distance otherwise, so it runs evenly across any flat face. From a pixel,
// the slopes up to two opposite neighbours then cancel on a plane, whatever its tilt, and no normal is needed. What is
// left over is how far the surface folds in around the pixel.
//
//     a                 a           b       The pairs lie on a spiral. They are the same for every pixel, so there is
//       '-. P             '-. P .-'         no noise to blur away.
//            '-.
//                b        darkened
//
// There are four passes. The host provides `cavities`, nearness_at(x, y), shade_at(x, y) and shade_of_cells().
//  1. resolve_nearness, for each pixel.
//  2. cell_shade, for each cell of a coarse grid, finds the wide folds. There nearness_at counts in cells, and reads the
//     pixel at cell_size / 2 within each.
//  3. softened_shade, for each cell, hides the grid. shade_at reads the results of pass 2, which are 0 outside.
//  4. cavity_shade, for each pixel, adds the narrow folds. shade_of_cells() blends the four nearest results of pass 3.

// How many pixels' widths nearer a surface is, for a unit more of nearness.
real pixels_per_nearness(real nearness) {
  return cavities.nothing > 0.0f ? cavities.focal / nearness : real(cavities.focal);
}

// From a pixel's four samples: its nearness, and the share of it that is to be darkened. Where an outline crosses it,
// that is the part behind.
vec2 resolve_nearness(real a, real b, real c, real d) {
  real none = cavities.nothing, nearest = max(max(a, b), max(c, d));
  real empty = select(a > none, 0.0, 0.25) + select(b > none, 0.0, 0.25) + select(c > none, 0.0, 0.25) + select(d > none, 0.0, 0.25);
  a = select(a > none, a, nearest), b = select(b > none, b, nearest);
  c = select(c > none, c, nearest), d = select(d > none, d, nearest);
  real farthest = min(min(a, b), min(c, d)), middle = 0.5 * (nearest + farthest);
  real behind = select(a > middle, 0.0, 0.25) + select(b > middle, 0.0, 0.25) + select(c > middle, 0.0, 0.25) + select(d > middle, 0.0, 0.25);
  // On a plane, opposite samples have the same sum. Only a plane that is all but edge on has so wide a range.
  real gap = max(abs(a + d - b - c), 0.2 * (nearest - farthest)) * pixels_per_nearness(nearest);
  // Rounding must not lift an empty pixel above `nothing`.
  real mean = min(0.25 * (a + b + c + d), nearest);
  return vec2(select(gap > 3.0, farthest, mean), select(gap > 3.0, behind, 1.0 - empty));
}

real fold(int first_pair, int count) {
  // Less than this is a facet of a smooth surface.
  const float least_fold = 0.1f;
  real own = nearness_at(0, 0), scale = pixels_per_nearness(own), sum = 0.0;
  for (int i = first_pair; i < first_pair + count; ++i) {
    int x = cavities.pairs[i].x, y = cavities.pairs[i].y;
    real to_slope = scale * cavities.pairs[i].per_distance;
    real a = (nearness_at(x, y) - own) * to_slope, b = (nearness_at(-x, -y) - own) * to_slope;
    // slope / (1 + |slope|) is about the angle, in quarter turns.
    real a_run = 1.0 + abs(a), b_run = 1.0 + abs(b);
    sum += max((a * b_run + b * a_run) / (a_run * b_run) - least_fold, 0.0) * cavities.pairs[i].weight;
  }
  return sum;
}

// The fold, and the fold times the nearness. A blend of several then says at what depth their shade lies.
vec2 cell_shade() {
  real own = nearness_at(0, 0), shade = select(own > cavities.nothing, fold(most_pixel_pairs, cell_pair_count), 0.0);
  return vec2(shade, shade * own);
}

vec2 softened_shade() {
  vec2 sides = shade_at(-1, 0) + shade_at(1, 0) + shade_at(0, -1) + shade_at(0, 1);
  vec2 corners = shade_at(-1, -1) + shade_at(1, -1) + shade_at(-1, 1) + shade_at(1, 1);
  return shade_at(0, 0) * vec2(0.2, 0.2) + sides * vec2(0.125, 0.125) + corners * vec2(0.075, 0.075);
}

// What the pixel's sRGB values are multiplied by.
real cavity_shade(real share) {
  const float darkest = 0.6f;
  real own = nearness_at(0, 0);
  vec2 cells = shade_of_cells();
  // The shade behind an outline must not spill onto what is in front.
  real cells_ahead = (own - cells.y / max(cells.x, 1e-9)) * pixels_per_nearness(own) * (1.0f / float(cavities.cell_size));
  real sum = fold(0, cavities.pixel_pairs) + cells.x * saturate(1.1 - 0.35 * cells_ahead);
  return 1.0 - share * darkest * sum / (0.8 + sum);
}
