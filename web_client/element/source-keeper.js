import {Refusal} from '../shared/api.js';
import {directionOf} from './camera.js';
import {readSource} from './source.js';

/** @typedef {import('./source.js').Source} Source */

/** Reads a view's `src` when it is first needed, and carries the camera from one `src` to the next. */
export class SourceKeeper {
  /**
   * Null until it has been read.
   * @type {Source | null}
   */
  source = null;
  /**
   * The camera to go live with, and the source that it was left on if that was another.
   * @type {{camera: Camera, direction?: Camera, source?: Source} | null}
   */
  carried = null;

  #view;
  /** @type {Promise<Source | null> | null} */
  #reading = null;

  /** @param {import('../farframe-view.js').FarframeView} view */
  constructor(view) {
    this.#view = view;
  }

  /** Null if there is no `src`, if it can't be read, or if it has changed meanwhile. */
  read() {
    if (!this.#view.src) return null;
    /** @type {Promise<Source | null>} */
    const reading = this.#reading ??= readSource(this.#view.src).then((source) => {
      if (reading !== this.#reading) return null;
      return this.source = source;
    }, (error) => {
      if (reading !== this.#reading) return null;
      this.#reading = null;
      this.#view.emit('problem', Refusal.from(error));
      return null;
    });
    return reading;
  }

  /** For when `src` has changed, while the old one's stream is still open. */
  forget() {
    const {session, controls} = this.#view, {source} = this;
    if (session?.orbit && source && controls.hasMoved) {
      const direction = directionOf(session.orbit);
      this.carried = {camera: session.isOnlyTurned ? direction : session.orbit, direction, source};
    }
    this.#reading = this.source = null;
  }

  /**
   * The visitor's view outlasts a change of `src`, unless the new one asks for another camera. Another model has
   * another size, so only the direction carries over to it.
   */
  get firstCamera() {
    const {camera, direction, source: before} = this.carried ?? {};
    if (!before) return camera;
    if (before.outlook !== this.source?.outlook) return undefined;
    return before.subject === this.source.subject ? camera : direction;
  }
}
