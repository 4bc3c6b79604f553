import {Refusal, serverUrl} from './shared/api.js';
import {backdropOf, draw, pixelSize} from './element/canvas.js';
import {Controls} from './element/controls.js';
import {asWireframe, isSeeThrough, onePicture} from './shared/scenes.js';
import {Session} from './element/session.js';
import {readSource} from './element/source.js';

const RESIZE_AFTER_MS = 60;

// A constructed sheet needs no request, and no exception to a page's content security policy.
const sheet = new CSSStyleSheet();
sheet.replaceSync(`
  :host {
    display: block; position: relative; aspect-ratio: 3 / 2; overflow: hidden; cursor: grab; touch-action: none;
    user-select: none; -webkit-user-select: none; -webkit-tap-highlight-color: transparent;
  }
  :host([hidden]), p:empty, :host([src*="signature="][src*="/render?"][state=still]) p { display: none }
  :host(:active) { cursor: grabbing }
  :host([state=still]) { touch-action: pan-y }
  canvas { position: absolute; width: 100%; height: 100%; object-fit: cover }
  :host([src*="signature="]) canvas { object-fit: contain }
  p {
    position: absolute; left: 50%; bottom: 12px; translate: -50%; width: max-content; max-width: 80%; margin: 0;
    padding: 6px 12px; border-radius: 14px; background: #000b; color: #fff; font: 13px/1.3 system-ui, sans-serif;
  }`);

/** @type {Record<string, string>} */
const CAPTIONS = {still: 'Drag to turn', connecting: 'Connecting…', reconnecting: 'Reconnecting…'};

/** A picture from a Farframe server. With `src` it is a still, and opens a stream when it is first touched. */
export class FarframeView extends HTMLElement {
  static observedAttributes = ['src'];

  /** @type {Session | null} */
  session = null;
  canvas = document.createElement('canvas');
  controls = new Controls(this);
  /** The colour behind the element, which stands in for a see-through background: JPEG has none. */
  backdrop = '#ffffff';

  #caption = document.createElement('p');
  /** @type {ReturnType<typeof readSource> | null} */
  #source = null;
  /** @type {Refusal | null} */
  #problem = null;
  #stillNumber = 0;
  #isWireframe = false;
  #layoutTimer = 0;
  #sizeObserver = new ResizeObserver(() => this.#scheduleLayout());
  /** @type {MediaQueryList[]} */
  #mediaQueries = [];

  constructor() {
    super();
    const shadow = this.attachShadow({mode: 'open'});
    shadow.adoptedStyleSheets = [sheet];
    this.canvas.setAttribute('part', 'picture');
    this.#caption.setAttribute('part', 'caption');
    this.#caption.setAttribute('role', 'status');
    shadow.append(this.canvas, this.#caption);
    this.addEventListener('pointerdown', (event) => event.pointerType !== 'touch' && this.wake());
    // A finger that only scrolls the page is cancelled before it has moved sideways or lifted.
    this.addEventListener('pointermove', (event) => event.buttons && event.movementX && this.wake());
    this.addEventListener('pointerup', () => this.wake());
    this.addEventListener('keydown', (event) => /^(Enter|Arrow)/.test(event.key) && this.wake());
  }

  connectedCallback() {
    if (!this.hasAttribute('tabindex')) this.tabIndex = 0;
    if (!this.hasAttribute('role')) this.setAttribute('role', 'application');
    if (!this.hasAttribute('aria-label')) this.setAttribute('aria-label', '3D view');
    this.#sizeObserver.observe(this);
  }

  disconnectedCallback() {
    this.#sizeObserver.disconnect();
    for (const query of this.#mediaQueries) query.onchange = null;
    this.close();
  }

  attributeChangedCallback() {
    this.close();
    this.#source = this.src ? readSource(this.src) : null;
    this.#source?.catch((error) => this.emit('problem', Refusal.from(error)));
  }

  get src() {
    return this.getAttribute('src') ?? '';
  }

  set src(url) {
    this.setAttribute('src', url);
  }

  /** One of empty, still, connecting, moving, ready, reconnecting and failed. */
  get state() {
    return this.getAttribute('state') ?? 'empty';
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

  get camera() {
    return this.session?.camera ?? null;
  }

  get wireframe() {
    return this.#isWireframe;
  }

  set wireframe(isWanted) {
    this.#isWireframe = isWanted;
    this.session?.refresh();
  }

  /**
   * Shows a scene live.
   * @param {Scene} scene
   * @param {Camera} [camera] in place of the scene's own
   */
  open(scene, camera, streamUrl = serverUrl('v1/stream')) {
    this.#disconnect();
    this.backdrop = backdropOf(this);
    this.session = new Session(streamUrl, scene, camera ?? scene?.camera ?? {}, pixelSize(this), {
      dress: (plain) => this.#dress(plain),
      draw: (picture) => draw(this.canvas, picture),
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
    const pending = this.#source;
    const source = await pending?.catch(() => null);
    if (!source?.streamUrl || pending !== this.#source || this.session && this.state !== 'failed') return;
    this.open(source.scene, undefined, source.streamUrl);
  }

  /** Ends the stream, and goes back to the still if there is one. */
  close() {
    this.#disconnect();
    this.canvas.width = 0;
    this.#scheduleLayout();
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
    this.updateState();
    this.dispatchEvent(new CustomEvent(name, {detail}));
  }

  updateState() {
    const resting = this.#problem ? 'failed' : this.canvas.width && this.src ? 'still' : 'empty';
    let state = this.session?.state ?? resting;
    if (state === 'ready' && (this.controls.motion.isRunning || this.#layoutTimer)) state = 'moving';
    if (state === this.state) return;
    this.setAttribute('state', state);
    this.#caption.textContent = (state === 'failed' ? this.#problem?.message : CAPTIONS[state]) ?? '';
    this.dispatchEvent(new CustomEvent('statechange'));
  }

  #disconnect() {
    this.session?.close();
    this.session = this.#problem = null;
    this.#stillNumber++;
    this.controls.setFirstPerson(false);
    this.controls.motion.stop();
  }

  /** @param {Scene} scene */
  #dress(scene) {
    const dressed = onePicture(this.#isWireframe ? asWireframe(scene) : scene);
    return isSeeThrough(dressed?.background) ? {...dressed, background: this.backdrop} : dressed;
  }

  #scheduleLayout() {
    clearTimeout(this.#layoutTimer);
    this.#layoutTimer = setTimeout(() => {
      this.#layoutTimer = 0;
      if (this.clientWidth && this.clientHeight) this.#layOut();
      this.updateState();
    }, RESIZE_AFTER_MS);
    this.updateState();
  }

  #layOut() {
    // Neither another screen's pixel ratio nor dark mode changes the element's size.
    for (const query of this.#mediaQueries) query.onchange = null;
    this.#mediaQueries = [`(resolution: ${devicePixelRatio}dppx)`, '(prefers-color-scheme: dark)'].map(
      (query) => Object.assign(matchMedia(query), {onchange: () => this.#scheduleLayout()}));
    // The last frame stays, since a signed URL has no still of a view that has moved.
    if (this.session?.state === 'still') return;
    const before = this.backdrop;
    this.backdrop = backdropOf(this);
    if (this.backdrop !== before) this.session?.refresh();
    if (this.session) this.session.resize(pixelSize(this));
    else this.#showStill();
  }

  async #showStill() {
    const number = ++this.#stillNumber;
    const source = await this.#source?.catch(() => null);
    if (!source) return;
    try {
      const picture = await createImageBitmap(await source.still(pixelSize(this), this.backdrop));
      if (number !== this.#stillNumber) return;
      draw(this.canvas, picture);
      this.#problem = null;
      this.updateState();
    } catch (error) {
      if (number === this.#stillNumber) this.emit('problem', Refusal.from(error));
    }
  }
}

if (!customElements.get('farframe-view')) customElements.define('farframe-view', FarframeView);
