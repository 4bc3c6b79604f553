import {Motion} from './motion.js';

// The server draws a frame for each step, and a screen may refresh several times as often as this.
const STEPS_A_SECOND = 30;

/** A motion without end, which can be paused. It runs only while the view is live and someone could see it. */
export class Playback {
  #view;
  #step;
  #motion = new Motion();
  #isPlaying = false;

  /**
   * @param {import('../farframe-view.js').FarframeView} view
   * @param {(seconds: number) => void} step
   */
  constructor(view, step) {
    this.#view = view;
    this.#step = step;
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
    else if (!this.#motion.isRunning) this.#start();
  }

  #start() {
    let lastBeat = 0, secondsOwed = 0;
    this.#motion.start((seconds) => {
      // By the page's clock, so that two playbacks step in the same frames and their changes merge.
      const beat = Math.floor(Number(document.timeline.currentTime) / 1000 * STEPS_A_SECOND);
      secondsOwed += seconds;
      if (beat === lastBeat) return true;
      this.#step(secondsOwed);
      lastBeat = beat;
      secondsOwed = 0;
      return true;
    });
  }
}
