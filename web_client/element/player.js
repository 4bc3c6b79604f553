import {Playback} from './playback.js';

/** Plays a model's animation in a loop, by the `time` and `animation` options. */
export class Player extends Playback {
  #view;
  /** @type {number | undefined} */
  #duration;

  /** @param {import('../farframe-view.js').FarframeView} view */
  constructor(view) {
    super(view, (seconds) => this.#advance(seconds));
    this.#view = view;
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

  /** @param {number} seconds */
  #advance(seconds) {
    if (this.duration) this.time = (this.time + seconds) % this.duration;
  }
}
