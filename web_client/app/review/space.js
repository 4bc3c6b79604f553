import {times, worldMatrix} from '../scene/placement.js';
import {add, scale, subtract} from '../../shared/vectors.js';
import {boxAround, cornersOf} from './geometry.js';

/**
 * Where `up` takes the file's X, Y and Z.
 * @type {Record<string, Vector[]>}
 */
const UPRIGHT = {
  'x': [[0, 1, 0], [-1, 0, 0], [0, 0, 1]], '-x': [[0, -1, 0], [1, 0, 0], [0, 0, 1]],
  'y': [[1, 0, 0], [0, 1, 0], [0, 0, 1]], '-y': [[1, 0, 0], [0, -1, 0], [0, 0, -1]],
  'z': [[1, 0, 0], [0, 0, -1], [0, 1, 0]], '-z': [[1, 0, 0], [0, 0, 1], [0, -1, 0]],
};

/**
 * The way from the file's coordinates to the picture's world and back: each part is exploded, the model is stood
 * upright, and then the scene places it. It holds one moment, so a late answer to a pick is read as it was asked.
 */
export class Space {
  #assembly;
  #toWorld;
  #toFile;

  /**
   * @param {import('./assembly.js').Assembly} assembly
   * @param {{scene: Scene, path: Path, up: string, explode: number, isPosed: boolean}} placement
   */
  constructor(assembly, {scene, path, up, explode, isPosed}) {
    this.#assembly = assembly;
    this.explode = explode;
    /** The parts' boxes are those of the pose that the file stores, so they don't say where an animation has them. */
    this.isPosed = isPosed;
    /** The file's axes in the world, before the scene places the model. */
    this.axes = UPRIGHT[up.replace('+', '')] ?? UPRIGHT.y;
    const placed = worldMatrix(scene, path);
    this.isMoved = !placed.isIdentity;
    this.#toWorld = placed.multiply(new DOMMatrix([...this.axes.flatMap((axis) => [...axis, 0]), 0, 0, 0, 1]));
    this.#toFile = this.#toWorld.inverse();
  }

  /** Whether a point of the picture can be traced to its place in the assembled model. */
  get isKnown() {
    const knowsOffsets = !this.isPosed && this.#assembly.bodies.length > 0;
    return (!this.explode || knowsOffsets) && Number.isFinite(this.#toFile.m11);
  }

  /**
   * @param {Vector} point
   * @param {number} part
   */
  toWorld(point, part = 0) {
    return times(this.#toWorld, add(point, this.#offsetOf(part)), 1);
  }

  /**
   * @param {Vector} point
   * @param {number} part
   */
  toFile(point, part = 0) {
    return subtract(times(this.#toFile, point, 1), this.#offsetOf(part));
  }

  /**
   * The box in the world round these bodies.
   * @param {Part[]} bodies
   */
  boxOf(bodies) {
    const inFile = boxAround(bodies.flatMap(({part, bounds}) =>
      bounds ? [add(bounds.min, this.#offsetOf(part)), add(bounds.max, this.#offsetOf(part))] : []));
    return inFile && boxAround(cornersOf(inFile).map((corner) => this.toWorld(corner)));
  }

  /** @param {number} part */
  #offsetOf(part) {
    return scale(this.#assembly.parts[part]?.explode ?? [0, 0, 0], this.explode);
  }
}
