import {Playback} from './playback.js';

const USUAL_DEGREES_A_SECOND = 20;
const RESUME_AFTER_MS = 3000;

/** Turns the model by itself, except while a visitor handles it or reads a hotspot. */
export class Turntable extends Playback {
  #view;
  #handledAt = -Infinity;

  /** @param {import('../farframe-view.js').FarframeView} view */
  constructor(view) {
    super(view, (seconds) => this.#advance(seconds));
    this.#view = view;
    view.addEventListener('interaction', () => {
      this.#handledAt = performance.now();
    });
  }

  /** @param {number} seconds */
  #advance(seconds) {
    const view = this.#view;
    if (view.controls.isHeld || view.querySelector('[slot]:is(:hover, :focus-visible)')) {
      this.#handledAt = performance.now();
    }
    if (performance.now() - this.#handledAt < RESUME_AFTER_MS) return;
    const speed = parseFloat(view.getAttribute('auto-rotate') ?? '') || USUAL_DEGREES_A_SECOND;
    view.controls.spin(-speed * seconds);
  }
}
