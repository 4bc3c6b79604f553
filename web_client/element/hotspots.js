import {project, rayThrough} from './lens.js';
import {dot} from '../shared/vectors.js';

/**
 * Three numbers, with spaces or commas between them. Any unit after one, as model-viewer writes it, is passed over.
 * @param {string | undefined} text
 */
function vectorOf(text) {
  const numbers = (text ?? '').trim().split(/[\s,]+/).map(parseFloat);
  return numbers.length === 3 && numbers.every(Number.isFinite) ? numbers : null;
}

/** Keeps the children in the `hotspot` slot over their points of the model. */
export class Hotspots {
  slot = Object.assign(document.createElement('slot'), {name: 'hotspot'});
  #view;

  /** @param {import('../farframe-view.js').FarframeView} view */
  constructor(view) {
    this.#view = view;
    view.addEventListener('camerachange', () => this.#place());
    this.slot.addEventListener('slotchange', () => {
      this.#place();
      view.updateState();
    });
    new MutationObserver(() => this.#place()).observe(
      view, {subtree: true, attributeFilter: ['data-position', 'data-normal']});
  }

  get count() {
    return this.slot.assignedElements().length;
  }

  #place() {
    const {lens, clientWidth, clientHeight} = this.#view;
    for (const {dataset, style} of /** @type {HTMLElement[]} */ (this.slot.assignedElements())) {
      const position = vectorOf(dataset.position), normal = vectorOf(dataset.normal);
      const [x, y] = lens && position && project(lens, position) || [-1, -1];
      if (!lens || x < 0 || y < 0 || x > clientWidth || y > clientHeight) {
        delete dataset.facing;
        continue;
      }
      style.translate = `calc(${x}px - 50%) calc(${y}px - 50%)`;
      dataset.facing = normal && dot(normal, rayThrough(lens, [x, y]).direction) > 0 ? 'away' : 'camera';
    }
  }
}
