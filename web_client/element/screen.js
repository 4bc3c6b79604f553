import {lensOf} from './lens.js';

/** A view's canvas, and what is known of the picture on it. */
export class Screen {
  canvas = Object.assign(document.createElement('canvas'), {width: 0});
  /**
   * A still has none.
   * @type {Lens | null}
   */
  lens = null;
  /** The picture is of something else, and stays only until the right one comes. */
  isStale = false;

  #view;
  /** @type {Shot | undefined} */
  #shot;

  /** @param {import('../farframe-view.js').FarframeView} view */
  constructor(view) {
    this.#view = view;
    this.canvas.setAttribute('part', 'picture');
  }

  get hasPicture() {
    return this.canvas.width > 0;
  }

  /**
   * The canvas takes the picture's size, and CSS stretches it.
   * @param {Picture} picture
   * @param {Shot} [shot]
   */
  draw(picture, shot) {
    const {canvas} = this, isFirst = this.isStale || !this.hasPicture;
    const width = picture.displayWidth ?? picture.width, height = picture.displayHeight ?? picture.height;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, {width, height});
    const context = canvas.getContext('2d');
    context?.clearRect(0, 0, width, height);
    context?.drawImage(picture, 0, 0);
    this.isStale = false;
    this.#setShot(shot);
    if (isFirst) this.#view.emit('load');
  }

  clear() {
    this.canvas.width = 0;
    this.isStale = false;
    this.#setShot(undefined);
  }

  /** The picture has been stretched to a new size of the element. */
  stretch() {
    if (this.#shot) this.#updateLens();
  }

  /** @param {Shot | undefined} shot */
  #setShot(shot) {
    if (shot === this.#shot) return;
    this.#shot = shot;
    this.#updateLens();
  }

  #updateLens() {
    const shot = this.#shot, box = {width: this.#view.clientWidth, height: this.#view.clientHeight};
    this.lens = shot?.camera ? lensOf(shot.camera, shot.size, box) : null;
    this.#view.dispatchEvent(new CustomEvent('camerachange'));
  }
}
