import * as cameras from './camera.js';
import {watchGestures} from './gestures.js';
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
  #view;
  /**
   * The field of view to go back to, while in first person.
   * @type {number | null}
   */
  #orbitingFov = null;

  /** @param {import('../farframe-view.js').FarframeView} view */
  constructor(view) {
    this.#view = view;
    this.motion = new Motion(() => view.updateState());
    const isLive = () => Boolean(view.session);
    watchGestures(view, this.motion, {
      isLive,
      turn: ([x, y]) => this.#turn(scale([-x, y], this.isFirstPerson ? WALKING_FOV * 1.5 : ORBIT_DEGREES)),
      pan: (drag) => this.#move((camera) => cameras.pan(camera, drag, this.#aspect)),
      zoom: (factor, place) => this.#zoom(factor, place),
      click: async (place) => view.emit('pick', await this.#pick(place)),
      doubleClick: (place) => this.#focus(place),
    });
    this.keys = this.#keyActions();
    watchKeys(view, this.keys, isLive);
    document.addEventListener('pointerlockchange', () => {
      if (document.pointerLockElement !== view) this.setFirstPerson(false);
    });
  }

  get isFirstPerson() {
    return this.#orbitingFov !== null;
  }

  get isOrthographic() {
    return this.#view.session?.camera?.projection === 'orthographic';
  }

  /**
   * Frames the whole scene, from a standard view or else from where the camera is.
   * @param {string} [name]
   */
  fit(name) {
    const session = this.#view.session;
    if (!session?.camera) return;
    this.motion.stop();
    this.setFirstPerson(false);
    const now = cameras.toOrbit(session.camera);
    const [azimuth, elevation] = name ? STANDARD_VIEWS[name] : [now.azimuth, now.elevation];
    session.aim({projection: now.projection, fov: now.fov, margin: now.margin, azimuth, elevation});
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
    this.#move((camera) => {
      if (fov !== null) return {...camera, fov};
      this.#orbitingFov = camera.fov;
      return {...cameras.withProjection(camera, 'perspective', this.#aspect), fov: Math.max(camera.fov, WALKING_FOV)};
    });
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

  /** @param {(camera: Orbit) => Orbit} change */
  #move(change) {
    this.#view.session?.move((camera) => cameras.clearOf(change(cameras.toOrbit(camera)), this.#bounds));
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

  /** @param {Vector} place */
  async #pick([x, y]) {
    return await this.#view.session?.pick([x / this.#aspect + 0.5, y + 0.5]) ?? null;
  }

  /** @param {Vector} place */
  async #focus(place) {
    const point = (await this.#pick(place))?.position;
    const pinned = this.#view.session?.camera;
    if (!point || !pinned) return;
    const start = cameras.toOrbit(pinned);
    let progress = prefersStillness() ? 1 : 0;
    this.motion.start((seconds) => {
      progress = Math.min(progress + seconds / GLIDE_SECONDS, 1);
      this.#move(() => cameras.approach(start, point, 1 - (1 - progress) ** 3));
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
      actions[`arrow${name}`] = {step: (steps) => this.#walk(scale([x, y], steps))};
      actions[`shift+arrow${name}`] = {
        step: (steps) => this.#turn(scale([x, y], steps * (this.isFirstPerson ? -1 : 1) * DEGREES_A_STEP)),
      };
    }
    Object.keys(STANDARD_VIEWS).forEach((name, digit) => {
      actions[digit] = {press: () => this.fit(name)};
    });
    return actions;
  }
}
