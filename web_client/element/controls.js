import * as cameras from './camera.js';
import {isOnPicture, pixelOf, watchGestures} from './gestures.js';
import {watchKeys} from './keys.js';
import {Motion, prefersStillness} from './motion.js';
import {scale, sizeOf} from '../shared/vectors.js';

// For a drag of the picture's height.
const ORBIT_DEGREES = 200;
const DEGREES_A_STEP = 5;
const WALKING_FOV = 60;
const GLIDE_SECONDS = 0.3;

/**
 * Azimuth and elevation, in the order of the keys 0 to 6.
 * @type {Record<string, Vector>}
 */
export const STANDARD_VIEWS = {
  corner: [30, 20], front: [0, 0], back: [180, 0], left: [-90, 0], right: [90, 0], top: [0, 90], bottom: [0, -90],
};

/** Everything that moves a view's camera: gestures, keys and commands. */
export class Controls {
  /** The camera has been taken from the first view. */
  hasMoved = false;

  #view;
  #isPointerDown;
  /**
   * The field of view to go back to, while in first person.
   * @type {number | null}
   */
  #orbitingFov = null;
  /** The picture has been pressed, and the mouse has not left it since. */
  #hasMouse = false;
  /** How many times larger than in its fitted view the scene has been made. */
  #magnification = 1;
  #leaveIfUnlocked = () => document.pointerLockElement !== this.#view && this.setFirstPerson(false);

  /** @param {import('../farframe-view.js').FarframeView} view */
  constructor(view) {
    this.#view = view;
    this.motion = new Motion(() => view.updateState());
    const isLive = () => Boolean(view.session);
    this.#isPointerDown = watchGestures(view, this.motion, {
      isLive,
      sharesPage: () => this.#sharesPage,
      takesWheel: (event) => this.#takesWheel(event),
      grab: (event) => view.tool?.grab?.(pixelOf(view, event), event),
      turn: ([x, y]) => this.#turn(scale([-x, y], this.isFirstPerson ? WALKING_FOV * 1.5 : ORBIT_DEGREES)),
      pan: (drag) => this.#move((camera) => cameras.pan(camera, drag, this.#aspect)),
      zoom: (factor, place) => this.#zoom(factor, place),
      click: (pixel) => this.#click(pixel),
      doubleClick: (pixel) => view.tool?.click ? this.#click(pixel) : this.#focus(pixel),
    });
    view.addEventListener('pointerdown', (event) => {
      // A finger may be about to scroll the page.
      if (event.pointerType === 'touch' || !isOnPicture(event)) return;
      this.#hasMouse = true;
      view.wake();
    });
    view.addEventListener('pointerleave', () => {
      this.#hasMouse = false;
    });
    view.addEventListener('keydown', (event) => isOnPicture(event) && /^(Enter|Arrow)/.test(event.key) && view.wake());
    view.addEventListener('loaded', () => {
      if (view.session?.isOnlyTurned) this.#magnification = 1;
    });
    this.keys = this.#keyActions();
    watchKeys(view, {...this.keys, home: {press: () => view.reset()}}, isLive);
  }

  get isHeld() {
    return this.#isPointerDown();
  }

  get isFirstPerson() {
    return this.#orbitingFov !== null;
  }

  get isOrthographic() {
    return this.#view.session?.camera?.projection === 'orthographic';
  }

  /**
   * Frames the whole scene, from a standard view, from an azimuth and elevation, or else from where the camera is.
   * @param {string | Vector} [side]
   */
  fit(side) {
    const session = this.#view.session;
    this.motion.stop();
    this.setFirstPerson(false);
    const now = session?.orbit;
    if (!now) return;
    this.#noteInteraction();
    const [azimuth, elevation] =
      typeof side === 'string' ? STANDARD_VIEWS[side] : side ?? [now.azimuth, now.elevation];
    session.aim({projection: now.projection, fov: now.fov, margin: now.margin, azimuth, elevation});
  }

  /** @param {Bounds} box */
  fitTo(box) {
    this.setFirstPerson(false);
    this.#glide((start, share) => cameras.frame(start, box, this.#aspect, share));
  }

  /**
   * Turns about the upright axis.
   * @param {number} degrees
   */
  spin(degrees) {
    this.hasMoved = true;
    this.#view.session?.move((camera) => cameras.orbit(camera, degrees, 0));
  }

  toggleProjection() {
    const projection = this.isOrthographic ? 'perspective' : 'orthographic';
    this.setFirstPerson(false);
    this.#move((camera) => cameras.withProjection(camera, projection, this.#aspect));
    this.#view.emit('modechange');
  }

  /** @param {boolean} isWanted */
  setFirstPerson(isWanted) {
    if (isWanted === this.isFirstPerson) return;
    const fov = this.#orbitingFov;
    this.#orbitingFov = null;
    const usual = this.#view.session?.orbit?.fov;
    if (usual) {
      if (isWanted) this.#orbitingFov = usual;
      this.#move((camera) => fov !== null ? {...camera, fov}
        : {...cameras.withProjection(camera, 'perspective', this.#aspect), fov: Math.max(usual, WALKING_FOV)});
    }
    // Only meanwhile, or the document would keep a view alive after its page had dropped it.
    if (this.isFirstPerson) document.addEventListener('pointerlockchange', this.#leaveIfUnlocked);
    else document.removeEventListener('pointerlockchange', this.#leaveIfUnlocked);
    // Without a lock, as on a phone, a drag looks around.
    if (this.isFirstPerson) Promise.resolve(this.#view.requestPointerLock?.()).catch(() => {});
    else if (document.pointerLockElement === this.#view) document.exitPointerLock();
    this.#view.emit('modechange');
  }

  get #aspect() {
    return this.#view.clientWidth / this.#view.clientHeight;
  }

  get #bounds() {
    return this.#view.session?.bounds ?? null;
  }

  get #sharesPage() {
    return !this.#view.matches('[stage], :fullscreen');
  }

  /**
   * On a page the wheel scrolls, unless the visitor has taken hold of the model. Even then it scrolls on down once the
   * whole model is in view. A pinch on a touchpad, which comes with Ctrl, always zooms.
   * @param {WheelEvent} event
   */
  #takesWheel({ctrlKey, deltaY}) {
    if (!this.#view.session) return false;
    return !this.#sharesPage || ctrlKey || this.#hasMouse && (deltaY < 0 || deltaY > 0 && this.#magnification > 1.001);
  }

  #noteInteraction() {
    this.hasMoved = true;
    this.#view.emit('interaction');
  }

  /** @param {(camera: Orbit) => Orbit} change */
  #move(change) {
    this.#view.wake();
    this.#noteInteraction();
    this.#view.session?.move((camera) => {
      const changed = cameras.clearOf(change(camera), this.#bounds);
      this.#magnification *= cameras.visibleHeight(camera, 1) / cameras.visibleHeight(changed, 1);
      return changed;
    });
  }

  /** @param {Vector} degrees */
  #turn([across, above]) {
    this.#move((camera) => (this.isFirstPerson ? cameras.look : cameras.orbit)(camera, across, above));
  }

  /**
   * @param {number} factor
   * @param {Vector} place
   */
  #zoom(factor, place) {
    this.#move((camera) => this.isFirstPerson
      ? cameras.shift(camera, scale(cameras.axesOf(camera).back, -Math.log(factor) * sizeOf(this.#bounds) / 4))
      : cameras.zoomAt(camera, factor, place, this.#aspect, this.#bounds));
  }

  /** @param {Vector} steps rightward and forward */
  #walk(steps) {
    this.#move((camera) => {
      const stride = this.isFirstPerson ? sizeOf(this.#bounds) / 80 : cameras.visibleHeight(camera, this.#aspect) / 25;
      return cameras.walk(camera, scale(steps, stride));
    });
  }

  /** @param {Vector} pixel */
  async #click(pixel) {
    const view = this.#view;
    view.wake();
    if (view.tool?.click) view.tool.click(pixel);
    else view.emit('pick', await view.pick(pixel));
  }

  /** @param {Vector} pixel */
  async #focus(pixel) {
    const point = (await this.#view.pick(pixel))?.position;
    if (!point) return;
    this.#glide((start, share) => cameras.approach(start, point, share));
  }

  /** @param {(start: Orbit, share: number) => Orbit} partWay */
  #glide(partWay) {
    /** @type {Orbit | undefined} */
    let start;
    let progress = prefersStillness() ? 1 : 0;
    this.motion.start((seconds) => {
      progress = Math.min(progress + seconds / GLIDE_SECONDS, 1);
      const share = 1 - (1 - progress) ** 3;
      this.#move((camera) => partWay(start ??= camera, share));
      return progress < 1;
    });
  }

  #keyActions() {
    /** @type {(factor: number) => KeyAction} */
    const zoom = (factor) => ({step: (steps) => this.#zoom(factor ** steps, [0, 0])});
    /** @type {Record<string, KeyAction>} */
    const actions = {
      '+': zoom(1.1), '=': zoom(1.1), '-': zoom(1 / 1.1),
      f: {press: () => this.fit()},
      p: {press: () => this.toggleProjection()},
    };
    for (const [name, [x, y]] of Object.entries({left: [-1, 0], right: [1, 0], up: [0, 1], down: [0, -1]})) {
      // On a page, turning is what most visitors want, so there it needs no Shift.
      /** @type {(hasShift: boolean) => KeyAction} */
      const arrow = (hasShift) => ({step: (steps) => hasShift === this.#view.hasAttribute('stage')
        ? this.#turn(scale([x, y], steps * (this.isFirstPerson ? -1 : 1) * DEGREES_A_STEP))
        : this.#walk(scale([x, y], steps))});
      actions[`arrow${name}`] = arrow(false);
      actions[`shift+arrow${name}`] = arrow(true);
    }
    Object.keys(STANDARD_VIEWS).forEach((name, digit) => {
      actions[digit] = {press: () => this.fit(name)};
    });
    return actions;
  }
}
