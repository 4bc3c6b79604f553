// Camera arithmetic. A place in the picture is [right, down] from its centre, in picture heights.
import {RADIANS, add, centreOf, clamp, cross, dot, length, scale, sizeOf, subtract} from '../shared/vectors.js';

/** @param {{azimuth: number, elevation: number}} camera */
export function axesOf({azimuth, elevation}) {
  const a = azimuth * RADIANS, e = elevation * RADIANS;
  const right = [Math.cos(a), 0, -Math.sin(a)];
  const back = [Math.cos(e) * Math.sin(a), Math.sin(e), Math.cos(e) * Math.cos(a)];
  return {right, up: cross(back, right), back};
}

/** @param {Orbit} camera */
const eyeOf = (camera) => add(camera.target, scale(axesOf(camera).back, camera.distance));

/**
 * The same view as an orbit. A pose loses its roll, and any camera its clipping distances.
 * @param {Camera} pinned
 * @returns {Orbit}
 */
export function toOrbit(pinned) {
  const {projection = 'perspective', fov = 30, zoom = 1, extent, margin, target = [0, 0, 0], position} = pinned;
  let {azimuth = 0, elevation = 0, distance = 1} = pinned;
  if (position) {
    const [x, y, z] = subtract(position, target);
    distance = Math.hypot(x, y, z);
    azimuth = Math.atan2(x, z) / RADIANS;
    elevation = Math.atan2(y, Math.hypot(x, z)) / RADIANS;
  }
  return {projection, fov, zoom, extent, margin, target, azimuth, elevation, distance};
}

/**
 * The direction and the lens alone, for the server to fit.
 * @type {(camera: Orbit) => Camera}
 */
export const directionOf = ({projection, fov, zoom, margin, azimuth, elevation}) =>
  ({projection, fov, zoom, margin, azimuth, elevation});

/**
 * Whether two cameras differ only by an orbit.
 * @type {(a: Orbit, b: Orbit) => boolean}
 */
export const differByOrbit = (a, b) => `${a.target}` === `${b.target}` && visibleHeight(a, 1) === visibleHeight(b, 1);

/**
 * World units from the top of the picture to the bottom, at the target.
 * @param {Orbit} camera
 * @param {number} aspect width over height
 */
export function visibleHeight({extent, distance, fov, zoom, projection}, aspect) {
  const isFlat = projection === 'orthographic' && extent;
  return (isFlat ? extent / Math.min(aspect, 1) : 2 * distance * Math.tan(fov * RADIANS / 2)) / zoom;
}

/**
 * Round the target, in degrees.
 * @type {(camera: Orbit, across: number, above: number) => Orbit}
 */
export const orbit = (camera, across, above) => ({
  ...camera, azimuth: (camera.azimuth + across) % 360, elevation: clamp(camera.elevation + above, -90, 90),
});

/** @type {(camera: Orbit, offset: Vector) => Orbit} */
export const shift = (camera, offset) => ({...camera, target: add(camera.target, offset)});

/**
 * Like `orbit`, but the eye stays where it is.
 * @type {typeof orbit}
 */
export function look(camera, across, above) {
  const turned = orbit(camera, across, above);
  return shift(turned, subtract(eyeOf(camera), eyeOf(turned)));
}

/**
 * Over the XZ plane, by the way that the camera faces.
 * @type {(camera: Orbit, steps: Vector) => Orbit}
 */
export function walk(camera, [rightward, forward]) {
  const {right, back} = axesOf({...camera, elevation: 0});
  return shift(camera, subtract(scale(right, rightward), scale(back, forward)));
}

/**
 * Slides the picture along with a drag.
 * @type {(camera: Orbit, drag: Vector, aspect: number) => Orbit}
 */
export function pan(camera, [x, y], aspect) {
  const {right, up} = axesOf(camera);
  return shift(camera, scale(subtract(scale(up, y), scale(right, x)), visibleHeight(camera, aspect)));
}

/** @type {(camera: Orbit, factor: number) => Orbit} */
const magnify = (camera, factor) => ({
  ...camera, distance: camera.distance / factor, extent: camera.extent && camera.extent / factor,
});

/**
 * Magnifies about a place in the picture, stopping before the scene is lost in rounding or distance.
 * @type {(camera: Orbit, factor: number, place: Vector, aspect: number, bounds: Bounds | null) => Orbit}
 */
export function zoomAt(camera, factor, place, aspect, bounds) {
  const shown = visibleHeight(camera, aspect) / sizeOf(bounds);
  const allowed = clamp(factor, Math.min(shown / 100, 1), Math.max(shown / 1e-5, 1));
  return magnify(pan(camera, scale(place, 1 / allowed - 1), aspect), allowed);
}

/**
 * A share of the way to having a point at the centre, and somewhat closer.
 * @type {(camera: Orbit, point: Vector, share: number) => Orbit}
 */
export function approach(camera, point, share) {
  const depth = dot(subtract(eyeOf(camera), point), axesOf(camera).back);
  const factor = 1.5 * (camera.extent || depth <= 0 ? 1 : camera.distance / depth);
  return magnify(shift(camera, scale(subtract(point, camera.target), share)), factor ** share);
}

/**
 * A share of the way to holding a box in the picture, from the same direction.
 * @type {(camera: Orbit, box: Bounds, aspect: number, share: number) => Orbit}
 */
export function frame(camera, box, aspect, share) {
  // The sides of a perspective view touch the ball round the box nearer to the eye than its centre is.
  const slope = camera.projection === 'orthographic' ? 0 : Math.tan(camera.fov * RADIANS / 2) * Math.min(aspect, 1);
  const wanted = sizeOf(box) / 0.9 / Math.min(aspect, 1) * Math.hypot(1, slope / camera.zoom);
  const moved = shift(camera, scale(subtract(centreOf(box), camera.target), share));
  return magnify(moved, (visibleHeight(camera, aspect) / wanted) ** share);
}

/**
 * Keeps the size of what lies at the target.
 * @type {(camera: Orbit, projection: string, aspect: number) => Orbit}
 */
export function withProjection(camera, projection, aspect) {
  const height = visibleHeight(camera, aspect) * camera.zoom;
  if (projection === 'orthographic') return {...camera, projection, extent: height * Math.min(aspect, 1)};
  return {...camera, projection, extent: undefined, distance: height / 2 / Math.tan(camera.fov * RADIANS / 2)};
}

/**
 * Backs an orthographic camera out of the scene, which it would cut. Its picture does not depend on distance.
 * @type {(camera: Orbit, bounds: Bounds | null) => Orbit}
 */
export function clearOf(camera, bounds) {
  if (camera.projection !== 'orthographic') return camera;
  return {...camera, distance: length(subtract(camera.target, centreOf(bounds))) + 2 * sizeOf(bounds)};
}
