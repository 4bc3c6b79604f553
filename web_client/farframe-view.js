import {Refusal, serverUrl} from './shared/api.js';
import {Buttons} from './element/buttons.js';
import {backdropOf, pixelSize} from './element/canvas.js';
import {Controls} from './element/controls.js';
import {Hotspots} from './element/hotspots.js';
import {project, rayThrough} from './element/lens.js';
import {prefersStillness} from './element/motion.js';
import {Player} from './element/player.js';
import {asWireframe, isSeeThrough, onePicture} from './shared/scenes.js';
import {Screen} from './element/screen.js';
import {Session} from './element/session.js';
import {SourceKeeper} from './element/source-keeper.js';
import {sheet} from './element/style.js';
import {Surroundings} from './element/surroundings.js';
import {Turntable} from './element/turntable.js';

const HINT = 'Drag to turn';
/** @type {Record<string, string>} */
const CAPTIONS = {still: HINT, connecting: 'Connecting…', reconnecting: 'Reconnecting…'};
// A page may set these before the element is defined, and they would then hide its own.
const SETTABLE = ['src', 'alt', 'options', 'camera'];

/** A picture from a Farframe server. With `src` it is a still, and opens a stream when it is first touched. */
export class FarframeView extends HTMLElement {
  static observedAttributes = ['src', 'alt', 'loading', 'auto-rotate', 'autoplay', 'buttons'];

  /** @type {Session | null} */
  session = null;
  controls = new Controls(this);
  player = new Player(this);
  /** @type {Tool | null} */
  tool = null;
  /** The colour behind the element, which stands in for a see-through background: JPEG has none. */
  backdrop = '#ffffff';

  #screen = new Screen(this);
  #keeper = new SourceKeeper(this);
  #caption = document.createElement('p');
  #buttons = new Buttons(this);
  #hotspots = new Hotspots(this);
  #turntable = new Turntable(this);
  #surroundings = new Surroundings(this, {
    stretch: () => this.#screen.stretch(), layOut: () => this.#layOut(), update: () => this.updateState(),
  });
  /** @type {StreamOptions} */
  #options = {};
  /** @type {Refusal | null} */
  #problem = null;
  /**
   * The size and backdrop of the still that shows or is on its way.
   * @type {{key: string} | null}
   */
  #still = null;
  #isTouched = false;
  #isClosed = false;
  #isWireframe = false;

  constructor() {
    super();
    const shadow = this.attachShadow({mode: 'open'});
    shadow.adoptedStyleSheets = [sheet];
    this.#caption.setAttribute('part', 'caption');
    this.#caption.setAttribute('role', 'status');
    shadow.append(this.canvas, this.#hotspots.slot, this.#buttons.row, this.#caption);
  }

  connectedCallback() {
    if (!this.hasAttribute('tabindex')) this.tabIndex = 0;
    if (!this.hasAttribute('role')) this.setAttribute('role', 'application');
    if (!this.hasAttribute('aria-label')) this.setAttribute('aria-label', '3D view');
    this.#isClosed = false;
    this.#surroundings.watch();
    for (const name of SETTABLE) {
      const early = Object.getOwnPropertyDescriptor(this, name);
      if (early && Reflect.deleteProperty(this, name)) Reflect.set(this, name, early.value);
    }
  }

  disconnectedCallback() {
    this.#surroundings.unwatch();
    this.close();
  }

  /**
   * @param {string} name
   * @param {string | null} before
   * @param {string | null} value
   */
  attributeChangedCallback(name, before, value) {
    if (value === before) return;
    const isToMove = value !== null && !prefersStillness();
    if (name === 'src') this.#changeSource();
    if (name === 'alt') this.setAttribute('aria-label', value || '3D view');
    if (name === 'auto-rotate') this.#turntable.isPlaying = isToMove;
    if (name === 'autoplay') this.player.isPlaying = isToMove;
    this.#surroundings.scheduleLayout();
  }

  get src() {
    return this.getAttribute('src') ?? '';
  }

  set src(url) {
    this.setAttribute('src', url);
  }

  get alt() {
    return this.getAttribute('alt') ?? '';
  }

  set alt(text) {
    this.setAttribute('alt', text);
  }

  /** One of empty, still, connecting, moving, ready, reconnecting and failed. */
  get state() {
    return this.getAttribute('state') ?? 'empty';
  }

  get canvas() {
    return this.#screen.canvas;
  }

  /** That of the frame on the canvas. A still has none. */
  get lens() {
    return this.#screen.lens;
  }

  get isOnScreen() {
    return this.#surroundings.isOnScreen;
  }

  get canGoLive() {
    return Boolean(this.session ?? this.#keeper.source?.streamUrl);
  }

  /** Setting it sends only what differs, so give a changed copy and leave the old scene as it was. */
  get scene() {
    return this.session?.scene;
  }

  set scene(scene) {
    if (!this.session) this.open(scene);
    else this.session.edit(scene);
    this.emit('scenechange');
  }

  /** @returns {Camera | null} */
  get camera() {
    return this.session?.camera ?? this.#keeper.carried?.camera ?? null;
  }

  /** One with no distance or position is fitted to the scene. Null goes back to the first view. */
  set camera(camera) {
    this.controls.motion.stop();
    this.controls.hasMoved = Boolean(camera);
    if (!camera) this.reset();
    else if (this.session) this.session.place(camera);
    else this.#keeper.carried = {camera};
    this.#isClosed = false;
    this.updateState();
  }

  /** Picture options on top of the stream's own. Setting it sends only what differs. */
  get options() {
    return this.session?.options ?? this.#options;
  }

  set options(options) {
    this.#options = options;
    this.#isClosed = false;
    this.session?.setOptions(options);
    this.emit('optionschange');
  }

  get wireframe() {
    return this.#isWireframe;
  }

  set wireframe(isWanted) {
    this.#isWireframe = isWanted;
    this.session?.refresh();
  }

  /** Whether neither the turntable nor an animation is playing. */
  get paused() {
    return !this.#turntable.isPlaying && !this.player.isPlaying;
  }

  /** @param {StreamOptions} changes */
  setOptions(changes) {
    this.options = {...this.options, ...changes};
  }

  /** Starts what the attributes ask for, or the animation if they ask for nothing. */
  play() {
    this.#turntable.isPlaying = this.hasAttribute('auto-rotate');
    this.player.isPlaying = this.hasAttribute('autoplay') || !this.#turntable.isPlaying;
    this.wake();
  }

  pause() {
    this.#turntable.isPlaying = this.player.isPlaying = false;
  }

  /**
   * Shows a scene live, or with `url` the scene that an asset's stream has.
   * @param {Scene} scene
   * @param {Camera} [camera] in place of the scene's own
   * @param {{url?: URL, options?: StreamOptions}} stream
   */
  open(scene, camera, {url = serverUrl('v1/stream'), options = {}} = {}) {
    this.#disconnect();
    this.#keeper.carried = null;
    this.#isClosed = false;
    this.#readBackdrop();
    this.canvas.classList.remove('fixed');
    const followsPicture = Boolean(this.src) && this.#screen.hasPicture;
    const start = {scene, camera: camera ?? scene?.camera ?? {}, options, size: pixelSize(this), followsPicture};
    this.session = new Session(url, start, {
      dress: (plain) => this.#dress(plain),
      backdrop: () => this.backdrop,
      draw: (picture, shot) => this.#screen.draw(picture, shot),
      emit: (name, detail) => this.emit(name, detail),
      update: () => this.updateState(),
    });
    this.updateState();
  }

  /** Opens the stream for `src`, as a first touch does, or takes it up again after it has made way. */
  async wake() {
    if (this.session?.state === 'still') {
      this.session.refresh();
      this.#layOut();
    }
    // Once the source is known the stream opens at once, so that the gesture that woke it can move its camera.
    const source = this.#keeper.source ?? await this.#keeper.read();
    if (!source?.streamUrl || source !== this.#keeper.source || this.session && this.state !== 'failed') return;
    this.open(source.scene, this.#keeper.firstCamera, {url: source.streamUrl, options: this.options});
  }

  /** Ends the stream, and goes back to the still if there is one. */
  close() {
    this.#isClosed = true;
    this.#screen.isStale ||= Boolean(this.session);
    this.#disconnect();
    this.#keeper.carried = null;
    this.#options = {};
    this.controls.hasMoved = false;
    if (!this.src) this.#screen.clear();
    this.#surroundings.scheduleLayout();
  }

  /** Goes back to the view that the scene or `src` asks for. */
  reset() {
    const {session} = this;
    this.controls.motion.stop();
    this.controls.setFirstPerson(false);
    this.controls.hasMoved = false;
    this.#keeper.carried = null;
    if (session?.scene) session.aim(session.scene.camera ?? {});
    // An asset's stream forgets its own camera once it has been given another.
    else if (session) this.open(undefined, undefined, session);
  }

  /**
   * Glides to a box in the world, or to some parts of the model, keeping the direction.
   * @param {Bounds | number[]} subject
   */
  async fitTo(subject) {
    const box = Array.isArray(subject) ? await this.session?.boundsOf(subject) : subject;
    if (box) this.controls.fitTo(box);
  }

  /**
   * What shows at a pixel, or null if the stream can't say.
   * @param {Vector} pixel
   */
  async pick([x, y], {snap = false} = {}) {
    return await this.session?.pick([x / this.clientWidth, y / this.clientHeight], snap) ?? null;
  }

  /**
   * A world point's pixel and depth in the frame on the canvas, or null if it is behind the eye.
   * @param {Vector} point
   */
  project(point) {
    return this.lens && project(this.lens, point);
  }

  /** @param {Vector} pixel */
  ray(pixel) {
    return this.lens && rayThrough(this.lens, pixel);
  }

  /** A scene from which /v1/render draws this view. */
  snapshot() {
    return {...this.#dress(this.scene), camera: this.camera ?? this.scene?.camera};
  }

  /**
   * @param {string} name
   * @param {unknown} [detail]
   */
  emit(name, detail) {
    if (detail instanceof Refusal) this.#problem = detail;
    this.#isTouched ||= name === 'interaction';
    this.updateState();
    this.dispatchEvent(new CustomEvent(name, {detail}));
  }

  updateState() {
    const resting = this.#problem ? 'failed' : !this.#screen.hasPicture || !this.src ? 'empty' : 'still';
    let state = this.session?.state ?? (resting === 'still' && this.#screen.isStale ? 'connecting' : resting);
    if (state === 'ready' && (this.controls.motion.isRunning || this.#surroundings.isSettling)) state = 'moving';
    const isNew = state !== this.state;
    if (isNew) this.setAttribute('state', state);
    // A picture of another colour or model would mislead.
    if (state === 'failed' && this.#screen.isStale) this.#screen.clear();
    const caption = this.#captionText();
    if (caption !== this.#caption.textContent) this.#caption.textContent = caption;
    this.#buttons.update();
    this.#turntable.update();
    this.player.update();
    if (isNew) this.dispatchEvent(new CustomEvent('statechange'));
    // Later, since this may be running in the middle of opening or closing a stream.
    if (this.#needsStream()) queueMicrotask(() => this.#needsStream() && this.wake());
  }

  #captionText() {
    if (this.state === 'failed') return this.#problem?.message ?? '';
    if (!this.canGoLive) return '';
    // Until a visitor touches it, a stream that opened by itself is none of their concern.
    return this.src && !this.#isTouched ? this.#screen.hasPicture ? HINT : '' : CAPTIONS[this.state] ?? '';
  }

  /** Whether the page has asked for something that a still can't give. Only a stream says where hotspots lie. */
  #needsStream() {
    if (this.state !== 'still' || this.#isClosed || !this.isOnScreen || !this.canGoLive) return false;
    if (this.session) return this.#turntable.isPlaying || this.player.isPlaying && this.player.duration > 0;
    return !this.paused || this.#hotspots.count > 0 || this.#differsFromStill();
  }

  #differsFromStill() {
    return Boolean(this.#keeper.carried) || Object.keys(this.#options).length > 0;
  }

  #changeSource() {
    this.#keeper.forget();
    this.#disconnect();
    this.#isClosed = false;
    this.#screen.isStale = true;
    if (!this.src) this.#screen.clear();
  }

  #disconnect() {
    this.#options = this.options;
    this.session?.close();
    this.session = this.#problem = this.#still = null;
    this.controls.setFirstPerson(false);
    this.controls.motion.stop();
  }

  /** @param {Scene} scene */
  #dress(scene) {
    const dressed = onePicture(this.#isWireframe ? asWireframe(scene) : scene);
    return isSeeThrough(dressed?.background) ? {...dressed, background: this.backdrop} : dressed;
  }

  #readBackdrop() {
    this.backdrop = backdropOf(this);
    this.canvas.style.setProperty('--backdrop', this.backdrop);
  }

  #layOut() {
    // The last frame stays, since a signed URL has no still of a view that has moved.
    if (this.session?.state === 'still') return;
    const before = this.backdrop;
    this.#readBackdrop();
    if (this.backdrop !== before) this.session?.refresh();
    if (this.session) this.session.resize(pixelSize(this), !this.hasAttribute('stage'));
    else if (this.#surroundings.isNear || this.getAttribute('loading') === 'eager') this.#showStill();
  }

  async #showStill() {
    const size = pixelSize(this), key = `${size.width} ${size.height} ${this.backdrop}`;
    if (key === this.#still?.key) return;
    const still = this.#still = {key};
    try {
      const source = await this.#keeper.read();
      if (!source || still !== this.#still) return;
      // The still would show the first view and then jump to ours, or make the hotspots blink.
      if (source.streamUrl && !this.#isClosed && (this.#differsFromStill() || this.lens && this.#hotspots.count)) {
        await this.wake();
        return;
      }
      const picture = await createImageBitmap(await source.still(size, this.backdrop));
      if (still !== this.#still) return;
      this.#problem = null;
      this.canvas.classList.toggle('fixed', !source.streamUrl);
      this.#screen.draw(picture);
      picture.close();
      this.updateState();
    } catch (error) {
      if (still !== this.#still) return;
      this.#still = null;
      this.emit('problem', Refusal.from(error));
    }
  }
}

if (!customElements.get('farframe-view')) customElements.define('farframe-view', FarframeView);
