import {Motion, sparingly} from './motion.js';

/** Plays a model's animation in a loop, by the `time` and `animation` options. */
export class Player {
  #view;
  #motion = new Motion();
  #isPlaying = false;
  /** @type {number | undefined} */
  #duration;

  /** @param {import('../farframe-view.js').FarframeView} view */
  constructor(view) {
    this.#view = view;
  }

  get isPlaying() {
    return this.#isPlaying;
  }

  set isPlaying(isWanted) {
    if (isWanted === this.#isPlaying) return;
    this.#isPlaying = isWanted;
    this.#view.emit('playchange');
  }

  /** In seconds, or 0 while it is not known. */
  get duration() {
    const {session, options} = this.#view;
    const chosen = options.animation ?? session?.url.searchParams.get('animation') ?? session?.scene?.animation ?? 0;
    const all = session?.animations ?? [];
    return this.#duration ?? (all.find(({name}) => name === chosen) ?? all[Number(chosen)])?.duration ?? 0;
  }

  get time() {
    return Number(this.#view.options.time ?? 0);
  }

  set time(seconds) {
    this.#view.setOptions({time: Math.round(seconds * 1e4) / 1e4});
  }

  /**
   * @param {string | number | null} animation its name or number, or null for the pose that the file stores
   * @param {number} [duration] in place of the one that the server gives
   */
  load(animation, duration) {
    this.#duration = duration;
    if (animation === null) this.pause();
    this.#view.setOptions({animation, time: animation === null ? null : 0});
  }

  play() {
    this.isPlaying = true;
    this.#view.wake();
  }

  pause() {
    this.isPlaying = false;
  }

  /** Runs the clock only while there is an animation to play, and someone could see it. */
  update() {
    const view = this.#view;
    if (!this.#isPlaying || !view.isOnScreen || !view.session?.isLive || !this.duration) this.#motion.stop();
    else if (!this.#motion.isRunning) this.#motion.start(sparingly((seconds) => this.#advance(seconds)));
  }

  /** @param {number} seconds */
  #advance(seconds) {
    if (this.duration) this.time = (this.time + seconds) % this.duration;
  }
}
