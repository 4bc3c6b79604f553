import {Motion} from './motion.js';

const USUAL_DEGREES_A_SECOND = 20;
const RESUME_AFTER_MS = 3000;
// The server draws a frame for each step, and a screen may refresh far more often than a slow turn needs.
const SHORTEST_STEP_SECONDS = 0.03;

/** Turns the model by itself, except while a visitor handles it or reads a hotspot. */
export class Turntable {
  #view;
  #motion = new Motion();
  #isPlaying = false;
  #handledAt = -Infinity;
  #secondsOwed = 0;

  /** @param {import('../farframe-view.js').FarframeView} view */
  constructor(view) {
    this.#view = view;
    view.addEventListener('interaction', () => {
      this.#handledAt = performance.now();
    });
  }

  get isPlaying() {
    return this.#isPlaying;
  }

  set isPlaying(isWanted) {
    if (isWanted === this.#isPlaying) return;
    this.#isPlaying = isWanted;
    this.#view.emit('playchange');
  }

  update() {
    if (!this.#isPlaying || !this.#view.isOnScreen || !this.#view.session?.isLive) this.#motion.stop();
    else if (!this.#motion.isRunning) this.#motion.start((seconds) => this.#advance(seconds));
  }

  /** @param {number} seconds */
  #advance(seconds) {
    const view = this.#view;
    if (view.controls.isHeld || view.querySelector('[slot]:is(:hover, :focus-visible)')) {
      this.#handledAt = performance.now();
    }
    if (performance.now() - this.#handledAt < RESUME_AFTER_MS) return true;
    this.#secondsOwed += seconds;
    if (this.#secondsOwed < SHORTEST_STEP_SECONDS) return true;
    const speed = parseFloat(view.getAttribute('auto-rotate') ?? '') || USUAL_DEGREES_A_SECOND;
    view.controls.spin(-speed * this.#secondsOwed);
    this.#secondsOwed = 0;
    return true;
  }
}
