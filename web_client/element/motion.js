/** Runs one animation at a time. */
export class Motion {
  #request = 0;
  #onRest;

  /** @param {() => void} [onRest] */
  constructor(onRest) {
    this.#onRest = onRest;
  }

  get isRunning() {
    return this.#request !== 0;
  }

  /** @param {(seconds: number) => boolean} advance gets the time since its last call, and says whether to go on */
  start(advance) {
    cancelAnimationFrame(this.#request);
    let before = performance.now();
    const tick = () => {
      const now = performance.now();
      this.#request = requestAnimationFrame(tick);
      // A hidden tab gets no frames, and must not leap when it is shown again.
      if (!advance(Math.min(now - before, 100) / 1000)) this.stop();
      before = now;
    };
    this.#request = requestAnimationFrame(tick);
  }

  stop() {
    cancelAnimationFrame(this.#request);
    this.#request = 0;
    this.#onRest?.();
  }
}

// The server draws a frame for each step, and a screen may refresh several times as often as this.
const STEPS_A_SECOND = 30;

/**
 * For a motion that goes on without end. All such motions step in the same frames, so that their changes merge.
 * @param {(seconds: number) => void} step
 * @returns {(seconds: number) => boolean}
 */
export function sparingly(step) {
  let lastBeat = 0, secondsOwed = 0;
  return (seconds) => {
    const beat = Math.floor(Number(document.timeline.currentTime) / 1000 * STEPS_A_SECOND);
    secondsOwed += seconds;
    if (beat === lastBeat) return true;
    step(secondsOwed);
    lastBeat = beat;
    secondsOwed = 0;
    return true;
  };
}

export const prefersStillness = () => matchMedia('(prefers-reduced-motion: reduce)').matches;
