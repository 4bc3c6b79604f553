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

export const prefersStillness = () => matchMedia('(prefers-reduced-motion: reduce)').matches;
