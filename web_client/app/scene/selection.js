import {byId, listen} from '../../shared/dom.js';
import {toPath, toPointer, valueAt} from '../../shared/json-patch.js';
import {inNodeSpace, moved, turned} from './placement.js';
import {nodesOf} from '../../shared/scenes.js';
import {centreOf, scale, sizeOf} from '../../shared/vectors.js';

const STEPS_ACROSS_SCENE = 50;
const DEGREES_A_STEP = 5;

/** The scene's selected node, and the keys that move it. */
export class Selection {
  name = '';

  #view;
  #onChange;
  /** @type {Path | null} */
  #chosen = null;
  /** A lone node turns about its middle, since a model's origin may be far away. Others turn about their origins. */
  #lonePivot = [0, 0, 0];

  /**
   * @param {import('../../farframe-view.js').FarframeView} view
   * @param {() => void} onChange
   */
  constructor(view, onChange) {
    this.#view = view;
    this.#onChange = onChange;
    listen(view, 'pick', (/** @type {Picked | null} */ picked) => {
      this.select(picked?.pointer && view.scene ? toPath(picked.pointer) : null, picked?.node);
    });
    listen(view, 'loaded', ({bounds}) => {
      if (view.scene?.nodes?.length === 1) this.#lonePivot = inNodeSpace(view.scene, ['nodes', 0], centreOf(bounds));
    });

    /** @type {(direction: Vector) => KeyAction} */
    const move = (direction) => ({step: (steps) => this.#edit((path) =>
      moved(view.scene, path, scale(direction, steps * sizeOf(view.session?.bounds ?? null) / STEPS_ACROSS_SCENE)))});
    /** @type {(sign: number) => KeyAction} */
    const turn = (sign) => ({step: (steps) => this.#edit((path) =>
      turned(view.scene, path, sign * steps * DEGREES_A_STEP, this.#isLone(path) ? this.#lonePivot : [0, 0, 0]))});
    this.keys = {
      w: move([0, 1, 0]), a: move([-1, 0, 0]), s: move([0, -1, 0]), d: move([1, 0, 0]), q: turn(1), e: turn(-1),
      n: {press: () => this.#selectNext()},
    };
  }

  /**
   * @param {Path | null} path null goes back to the main node
   * @param {string | null} [name] for a node that has none of its own
   */
  select(path, name) {
    this.#chosen = path;
    this.name = path ? `${valueAt(this.#view.scene, path)?.name || name || this.#label(path)}` : '';
    this.#onChange();
  }

  /** @param {Path} path */
  #label(path) {
    return this.#isLone(path) ? byId('title').textContent : toPointer(path);
  }

  /** @param {Path} path */
  #isLone(path) {
    return path.length === 2 && this.#view.scene.nodes.length === 1;
  }

  #candidates() {
    return nodesOf(this.#view.scene).filter(({node}) => node.visible !== false);
  }

  /** The main node is the first model, or else the first node. */
  #current() {
    if (this.#chosen && valueAt(this.#view.scene, this.#chosen)) return this.#chosen;
    const nodes = this.#candidates();
    return (nodes.find(({node}) => node.model) ?? nodes[0])?.path;
  }

  #selectNext() {
    const paths = this.#candidates().map(({path}) => path);
    const place = paths.findIndex((path) => `${path}` === `${this.#chosen}`);
    this.select(paths[(place + 1) % paths.length] ?? null);
  }

  /** @param {(path: Path) => Scene} change */
  #edit(change) {
    const path = this.#current();
    if (!path || !this.#view.camera) return;
    if (path !== this.#chosen) this.select(path);
    this.#view.scene = change(path);
  }
}
