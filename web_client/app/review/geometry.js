// What is measured from picked points. A result is null where the points don't decide one.
import {RADIANS, add, cross, dot, length, normalized, scale, subtract} from '../../shared/vectors.js';

// The sine below which three points count as lying in a line. Picks are rounded to about a millionth.
const STRAIGHT = 1e-4;

/** @type {(points: Vector[]) => number | null} */
export const distance = ([a, b]) => length(subtract(b, a)) || null;

/**
 * At the middle point, in degrees.
 * @type {(points: Vector[]) => number | null}
 */
export function angle([a, corner, b]) {
  const u = subtract(a, corner), v = subtract(b, corner);
  return length(u) && length(v) ? Math.atan2(length(cross(u, v)), dot(u, v)) / RADIANS : null;
}

/** @type {(points: Vector[]) => {centre: Vector, radius: number, axis: Vector} | null} */
export function circleThrough([a, b, c]) {
  const u = subtract(b, a), v = subtract(c, a), normal = cross(u, v);
  if (length(normal) <= STRAIGHT * Math.max(dot(u, u), dot(v, v))) return null;
  const toCentre = scale(
    cross(subtract(scale(v, dot(u, u)), scale(u, dot(v, v))), normal), 1 / (2 * dot(normal, normal)));
  return {centre: add(a, toCentre), radius: length(toCentre), axis: normalized(normal)};
}

/**
 * Points along an arc, which starts at `centre + spoke` and turns about an axis square to the spoke.
 * @type {(centre: Vector, spoke: Vector, axis: Vector, degrees: number) => Vector[]}
 */
export function arc(centre, spoke, axis, degrees) {
  const steps = Math.ceil(degrees / 5), quarter = cross(axis, spoke);
  return Array.from({length: steps + 1}, (_, step) => {
    const turn = degrees * RADIANS * step / steps;
    return add(centre, add(scale(spoke, Math.cos(turn)), scale(quarter, Math.sin(turn))));
  });
}

/** @type {(box: Bounds) => Vector[]} */
export const cornersOf = ({min, max}) =>
  [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => min.map((low, axis) => bits >> axis & 1 ? max[axis] : low));

/** @type {(points: Vector[]) => Bounds | null} */
export function boxAround(points) {
  /** @param {(a: number, b: number) => number} choose */
  const extreme = (choose) => points.reduce((best, point) => best.map((value, axis) => choose(value, point[axis])));
  return points.length ? {min: extreme(Math.min), max: extreme(Math.max)} : null;
}
