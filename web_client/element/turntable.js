import {Motion, sparingly} from './motion.js';

const USUAL_DEGREES_A_SECOND = 20;
const RESUME_AFTER_MS = 3000;

/** Turns the model by itself, except while a visitor handles it or reads a hotspot. */
export class Turntable {
  #view;
  #motion = new Motion();
  #isPlaying = false;
  #handledAt = -Infinity;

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
    else if (!this.#motion.isRunning) this.#motion.start(sparingly((seconds) => this.#advance(seconds)));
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
