// Between the world and the picture, as the server's camera maps them. Pixels run right and down from the top left.
import {axesOf} from './camera.js';
import {RADIANS, add, clamp, cross, dot, normalized, scale, subtract} from '../shared/vectors.js';

const USUAL_MARGIN = 0.05;
// Opposite margins may come to 0.9, which bounds how far they can shift the lens.
const LONGEST_SHIFT = 0.79;

/**
 * @param {Camera} camera
 * @returns {{eye: Vector, right: Vector, up: Vector, back: Vector}}
 */
function poseOf({position, target = [0, 0, 0], up = [0, 1, 0], azimuth = 0, elevation = 0, distance = 1}) {
  if (!position) {
    const axes = axesOf({azimuth, elevation});
    return {eye: add(target, scale(axes.back, distance)), ...axes};
  }
  const back = normalized(subtract(position, target)), right = normalized(cross(up, back));
  return {eye: position, right, up: cross(back, right), back};
}

/**
 * @param {Camera} camera pinned
 * @param {Size} size of the picture that the server draws
 * @param {Size} box what that picture is stretched to cover
 * @returns {Lens}
 */
export function lensOf(camera, {width, height}, box) {
  const {fov = 30, zoom = 1, extent = 1, intrinsics, margin: [top, right, bottom, left] = [0, 0, 0, 0]} = camera;
  const isFlat = camera.projection === 'orthographic';
  const even = isFlat ? Math.min(width, height) / extent : height / 2 / Math.tan(fov * RADIANS / 2);
  const focal = intrinsics ? [intrinsics.fx, intrinsics.fy] : [even, even];
  const offCentre = intrinsics ? [intrinsics.cx + 0.5 - width / 2, intrinsics.cy + 0.5 - height / 2]
    : [width * (left - right) / 2, height * (top - bottom) / 2];
  const stretch = Math.max(box.width / width, box.height / height);
  return {
    ...poseOf(camera), isFlat, focal: scale(focal, zoom * stretch),
    centre: add([box.width / 2, box.height / 2], scale(offCentre, stretch)),
  };
}

/**
 * A point's pixel and its depth in front of the eye, or null if it is behind.
 * @type {(lens: Lens, point: Vector) => Vector | null}
 */
export function project({eye, right, up, back, isFlat, focal, centre}, point) {
  const offset = subtract(point, eye), depth = -dot(offset, back), divisor = isFlat ? 1 : depth;
  if (divisor <= 0) return null;
  return [centre[0] + focal[0] * dot(offset, right) / divisor, centre[1] - focal[1] * dot(offset, up) / divisor, depth];
}

/** @type {(lens: Lens, pixel: Vector) => Ray} */
export function rayThrough({eye, right, up, back, isFlat, focal, centre}, [x, y]) {
  const aside = add(scale(right, (x - centre[0]) / focal[0]), scale(up, (centre[1] - y) / focal[1]));
  return isFlat ? {origin: add(eye, aside), direction: scale(back, -1)}
    : {origin: eye, direction: normalized(subtract(aside, back))};
}

/**
 * An orbit can have no intrinsics, so they become the same field of view, with margins that shift the lens as far.
 * @type {(camera: Camera, size: Size) => Camera}
 */
export function withoutIntrinsics({intrinsics, ...camera}, {width, height}) {
  if (!intrinsics) return camera;
  const [x, y] = [(intrinsics.cx + 0.5) / width, (intrinsics.cy + 0.5) / height].map(
    (share) => clamp(2 * share - 1, -LONGEST_SHIFT, LONGEST_SHIFT));
  const margin = [y, -x, -y, x].map((shift) => USUAL_MARGIN + Math.max(shift, 0));
  return {...camera, fov: 2 * Math.atan(height / 2 / intrinsics.fy) / RADIANS, margin};
}
