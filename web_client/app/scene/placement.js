// Moves and turns a scene's node in world space, whatever its parents and however it is placed.
import {valueAt, withValue} from '../../shared/json-patch.js';
import {RADIANS, add, cross, dot, length, scale} from '../../shared/vectors.js';

/** @type {(matrix: DOMMatrix, vector: Vector, w: number) => Vector} */
export function times(matrix, [x, y, z], w) {
  const point = matrix.transformPoint({x, y, z, w});
  return [point.x, point.y, point.z];
}

/** @param {Vector} offset */
const translation = ([x, y, z]) => new DOMMatrix().translate(x, y, z);

/** @type {(rotation?: Json) => Vector} */
function quaternionOf(rotation = [0, 0, 0, 1]) {
  if (Array.isArray(rotation)) return scale(rotation, 1 / length(rotation));
  const half = rotation.degrees * RADIANS / 2;
  return [...scale(rotation.axis, Math.sin(half) / length(rotation.axis)), Math.cos(half)];
}

/** @type {(rotation: Json) => DOMMatrix} */
function rotationMatrix(rotation) {
  const [x, y, z, w] = quaternionOf(rotation), sine = Math.hypot(x, y, z);
  const degrees = 2 * Math.atan2(sine, w) / RADIANS;
  return sine ? new DOMMatrix().rotateAxisAngle(x / sine, y / sine, z / sine, degrees) : new DOMMatrix();
}

/**
 * The quaternion that turns by `b`, then by `a`.
 * @type {(a: Vector, b: Vector) => Vector}
 */
function product(a, b) {
  const u = a.slice(0, 3), v = b.slice(0, 3);
  return [...add(add(scale(v, a[3]), scale(u, b[3])), cross(u, v)), a[3] * b[3] - dot(u, v)];
}

/** @type {(node: Json) => DOMMatrix} */
function matrixOf({matrix, transform, scale: size = 1, rotation, translation: offset = [0, 0, 0]}) {
  if (matrix?.length === 16) return new DOMMatrix(matrix);
  if (matrix) return new DOMMatrix([0, 1, 2, 3].flatMap((i) => [matrix[0][i], matrix[1][i], matrix[2][i], +(i === 3)]));
  if (!transform) {
    const [x, y, z] = Array.isArray(size) ? size : [size, size, size];
    return translation(offset).multiply(rotationMatrix(rotation)).scale(x, y, z);
  }
  return /** @type {Json[]} */ (transform).reduce(
    (all, step) => matrixOf({scale: step.scale, rotation: step.rotate, translation: step.translate}).multiply(all),
    new DOMMatrix());
}

/**
 * From a node's own space to the world.
 * @type {(scene: Scene, path: Path) => DOMMatrix}
 */
export const worldMatrix = (scene, path) =>
  path.length ? worldMatrix(scene, path.slice(0, -2)).multiply(matrixOf(valueAt(scene, path))) : new DOMMatrix();

/**
 * Drops the noise of rounding, which would clutter the editor.
 * @param {Vector} numbers
 */
const tidy = (numbers) => numbers.map((value) => Math.abs(value) < 1e-14 ? 0 : Number(value.toPrecision(12)));

/**
 * @param {Scene} scene
 * @param {Path} path
 * @param {DOMMatrix} change in the parent's space
 * @param {Json} [turn] the rotation that `change` holds
 */
function changed(scene, path, change, turn) {
  const {transform, ...node} = valueAt(scene, path);
  const placed = change.multiply(matrixOf({transform, ...node})).toFloat64Array();
  if (!placed.every(Number.isFinite)) return scene;
  if (transform || node.matrix) {
    node.matrix = [0, 1, 2, 3].map((row) => tidy([0, 4, 8, 12].map((column) => placed[column + row])));
  } else {
    node.translation = tidy([...placed.slice(12, 15)]);
    if (turn) node.rotation = tidy(product(quaternionOf(turn), quaternionOf(node.rotation)));
  }
  return withValue(scene, path, node);
}

/** @type {(scene: Scene, path: Path, offset: Vector) => Scene} */
export const moved = (scene, path, offset) =>
  changed(scene, path, translation(times(worldMatrix(scene, path.slice(0, -2)).inverse(), offset, 0)));

/**
 * Counter-clockwise as seen from above, about the vertical through a point in the node's own space.
 * @type {(scene: Scene, path: Path, degrees: number, pivot: Vector) => Scene}
 */
export function turned(scene, path, degrees, pivot) {
  const toParent = worldMatrix(scene, path.slice(0, -2)).inverse();
  const [x, y, z] = [[1, 0, 0], [0, 1, 0], [0, 0, 1]].map((axis) => times(toParent, axis, 0));
  const turn = {axis: y, degrees: degrees * Math.sign(dot(cross(x, y), z))};
  const centre = times(matrixOf(valueAt(scene, path)), pivot, 1);
  const change = translation(centre).multiply(rotationMatrix(turn)).multiply(translation(scale(centre, -1)));
  return changed(scene, path, change, turn);
}

/**
 * A point of the world in a node's own space.
 * @type {(scene: Scene, path: Path, point: Vector) => Vector}
 */
export const inNodeSpace = (scene, path, point) => times(worldMatrix(scene, path).inverse(), point, 1);
