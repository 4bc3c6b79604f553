import {Refusal, request} from '../shared/api.js';
import {difference, withValue} from '../shared/json-patch.js';
import {fitForOrbit} from '../shared/scenes.js';
import {Stream} from './stream.js';

// Changes merge for this long, so that a fast mouse or screen does not flood the server.
const SEND_EVERY_MS = 14;
// A stream that ends with one of these is worth opening again.
const PASSING_TROUBLE = ['busy', 'unavailable'];
const TRIES_IN_SILENCE = 3;

/**
 * @typedef {object} Host
 * @property {(scene: Scene) => Scene} dress the scene as the server should draw it
 * @property {(picture: ImageBitmap) => void} draw
 * @property {(name: string, detail?: unknown) => void} emit
 * @property {() => void} update `state` may have changed
 *
 * @typedef {{seq: number, scene: Scene, sent: Scene}} Version
 */

/** Keeps a stream's scene, camera and size in step with what is wanted here, through refusals and reconnections. */
export class Session {
  /**
   * Pinned, once the server has fitted it.
   * @type {Camera | null}
   */
  camera = null;
  /** @type {Bounds | null} */
  bounds = null;

  #host;
  #stream;
  #size;
  #hasFrame = false;
  #isFinal = false;
  #hasFailed = false;
  #failedTries = 0;
  #timer = 0;
  #hasNews = false;
  /**
   * The camera to fit, until the server has.
   * @type {Camera | null}
   */
  #aim = null;
  /**
   * The aim that still frames the scene, and is fitted again to a new size.
   * @type {Camera | null}
   */
  #framing = null;
  #needsScene = true;
  #sceneSeq = 0;
  /** @type {{camera?: Camera | null, size?: Size}} */
  #sent = {};
  /**
   * The scene last seen in a frame, then those sent since.
   * @type {Version[]}
   */
  #versions = [];
  /**
   * When each change that no frame shows yet was sent.
   * @type {Map<number, number>}
   */
  #unseen = new Map();
  /** @type {Map<number, (picked: Picked | null) => void>} */
  #picks = new Map();
  /**
   * An error about no message, which explains a stream that then closes.
   * @type {Problem | null}
   */
  #lastError = null;

  /**
   * @param {URL} url
   * @param {Scene} scene
   * @param {Camera} camera
   * @param {Size} size
   * @param {Host} host
   */
  constructor(url, scene, camera, size, host) {
    this.scene = scene;
    this.#aim = this.#framing = camera;
    this.#size = size;
    this.#host = host;
    this.#stream = new Stream(url, {
      open: () => this.#begin(),
      close: () => this.#end(),
      message: (message) => this.#receive(message),
      frame: (header, picture) => this.#show(header, picture),
    });
  }

  get state() {
    if (this.#hasFailed) return 'failed';
    if (this.#stream.isAsleep) return 'still';
    if (!this.#hasFrame) return 'connecting';
    if (!this.#stream.isOpen) return 'reconnecting';
    return this.#isFinal && !this.#hasNews && !this.#unseen.size ? 'ready' : 'moving';
  }

  /**
   * Has the server fit a camera to the scene.
   * @param {Camera} camera
   */
  aim(camera) {
    this.#aim = this.#framing = camera;
    this.#needsScene = true;
    this.refresh();
  }

  /**
   * Does nothing while a camera is being fitted.
   * @param {(camera: Camera) => Camera} change
   */
  move(change) {
    if (this.#aim || !this.camera) return;
    this.camera = change(this.camera);
    this.#framing = null;
    this.refresh();
  }

  /**
   * The view stays put, unless the edit is to the scene's camera.
   * @param {Scene} scene
   */
  edit(scene) {
    const movesCamera = difference(this.scene?.camera, scene?.camera).length > 0;
    this.scene = scene;
    this.#framing = null;
    this.#needsScene ||= !this.#versions.length;
    if (movesCamera || !this.camera) this.aim(scene?.camera ?? {});
    this.refresh();
  }

  /** @param {Size} size */
  resize(size) {
    if (!difference(this.#size, size).length) return;
    this.#size = size;
    if (this.#framing && !this.#framing.distance && !this.#framing.position) this.aim(this.#framing);
    this.refresh();
  }

  /**
   * @param {Vector} place shares of the picture's width and height
   * @returns {Promise<Picked | null>}
   */
  async pick([across, down]) {
    if (!this.#stream.isOpen || !this.#versions.length) return null;
    this.#send();
    /** @type {(share: number, pixels: number) => number} */
    const pixel = (share, pixels) => Math.max(0, Math.min(Math.floor(share * pixels), pixels - 1));
    const seq = this.#stream.send('pick', {x: pixel(across, this.#size.width), y: pixel(down, this.#size.height)});
    return new Promise((resolve) => this.#picks.set(seq, resolve));
  }

  /** Sends what has changed, at once if nothing has just been sent. It wakes a stream that has made way. */
  refresh() {
    this.#stream.wake();
    this.#hasNews = true;
    this.#timer ||= setTimeout(() => this.#sendAndRest());
    this.#host.update();
  }

  close() {
    clearTimeout(this.#timer);
    this.#stream.close();
  }

  #sendAndRest() {
    this.#timer = this.#hasNews ? setTimeout(() => this.#sendAndRest(), SEND_EVERY_MS) : 0;
    if (this.#hasNews) this.#send();
    this.#host.update();
  }

  #send() {
    this.#hasNews = false;
    if (!this.#stream.isOpen) return;
    if (this.#sent.size !== this.#size) this.#change('resize', this.#sent.size = this.#size);
    if (this.#stream.url.searchParams.has('signature')) {
      this.#sendView();
      return;
    }
    const sent = withValue(this.#host.dress(this.scene), ['camera'], undefined);
    if (this.#needsScene) {
      this.#sendScene(this.scene, sent);
      return;
    }
    const last = this.#versions.at(-1);
    if (!last) return;
    // Before any patch, or a camera that the server fitted would follow the nodes.
    this.#sendCamera();
    const patch = difference(last.sent, sent);
    if (patch.length) this.#versions.push({seq: this.#change('patch', {patch}), scene: this.scene, sent});
    else last.scene = this.scene;
  }

  #sendCamera() {
    if (!this.#aim && this.#sent.camera !== this.camera) {
      this.#change('camera', {camera: this.#sent.camera = this.camera});
    }
  }

  /** A signed stream has its own scene, and an empty aim keeps its own camera. */
  #sendView() {
    if (this.#aim && this.#needsScene) {
      if (Object.keys(this.#aim).length) this.#change('camera', {camera: fitForOrbit(this.#aim)});
      this.#sent.camera = this.#aim;
      this.#sceneSeq = this.#change('resize', {...this.#size, report: true});
    }
    this.#needsScene = false;
    this.#sendCamera();
  }

  /**
   * @param {Scene} scene
   * @param {Scene} sent
   */
  #sendScene(scene, sent) {
    const camera = this.#sent.camera = this.#aim ?? this.camera;
    this.#sceneSeq = this.#change('scene', {scene: {...sent, camera: this.#aim ? fitForOrbit(camera) : camera}});
    this.#versions.push({seq: this.#sceneSeq, scene, sent});
    this.#needsScene = this.#hasFailed = false;
  }

  /**
   * @param {string} type
   * @param {object} fields
   */
  #change(type, fields) {
    const seq = this.#stream.send(type, fields);
    this.#unseen.set(seq, performance.now());
    return seq;
  }

  #begin() {
    this.#needsScene = true;
    this.#sent = {};
    this.#versions = [];
    this.#unseen.clear();
    this.#lastError = null;
    this.#send();
    this.#host.update();
  }

  #end() {
    for (const resolve of this.#picks.values()) resolve(null);
    this.#picks.clear();
    // A change that crossed the server's goodbye shows that someone is here.
    if (this.#hasNews || this.#unseen.size) this.#stream.wake();
    if (++this.#failedTries % TRIES_IN_SILENCE === 0) this.#askWhy();
    if (!this.#hasFrame && this.#failedTries === TRIES_IN_SILENCE) {
      const detail = 'It may be down, or have too many viewers. Still trying.';
      this.#host.emit('problem', new Refusal({code: 'unreachable', detail}));
    }
    if (this.#lastError && !PASSING_TROUBLE.includes(this.#lastError.code)) {
      this.#hasFailed = true;
      this.close();
    }
    this.#host.update();
  }

  /** A browser keeps the reason for a refused handshake from the page, but not for a plain request. */
  async #askWhy() {
    const refusal = await request(this.#stream.url).catch((error) => error);
    if (this.#stream.isClosed || !['unauthorized', 'forbidden'].includes(refusal.code)) return;
    this.#hasFailed = true;
    this.close();
    this.#host.emit('problem', refusal);
  }

  /** @param {Json} message */
  #receive(message) {
    this.#picks.get(message.seq)?.(message.type === 'picked' ? message : null);
    this.#picks.delete(message.seq);
    if (message.type === 'loaded') this.#load(message);
    if (message.type === 'error') this.#refuse(message);
    this.#host.update();
  }

  /** @param {Loaded} loaded */
  #load(loaded) {
    if (loaded.seq !== this.#sceneSeq || this.#needsScene) return;
    this.bounds = loaded.bounds;
    if (this.#aim) this.camera = loaded.camera;
    this.#aim = null;
    this.#host.emit('loaded', loaded);
  }

  /**
   * The server keeps the scene that it had, so go back to that.
   * @param {Problem} problem
   */
  #refuse(problem) {
    const seq = problem.seq ?? 0;
    this.#unseen.delete(seq);
    const place = this.#versions.findIndex((version) => version.seq === seq);
    if (place < 0 && seq && seq < this.#sceneSeq) return;
    const [refused, ...later] = place < 0 ? [] : this.#versions.splice(place);
    const good = this.#versions.at(-1);
    // Newer edits were made against the refused scene, and may mend it.
    const isOvertaken = refused && (later.length > 0 || refused.scene !== this.scene);
    if (!seq) this.#lastError = problem;
    // Nothing is lost when a stream is slowed down or makes way.
    if (!seq && problem.code === 'busy') return;
    if (refused && !isOvertaken) {
      this.#hasFailed = !good;
      this.scene = (good ?? refused).scene;
      if (seq === this.#sceneSeq && this.camera) this.#aim = this.#framing = null;
    }
    // An error with no pointer may be about drawing a scene that the server did take.
    if (refused && good && (isOvertaken || problem.pointer === undefined)) {
      this.#versions = [];
      this.#sendScene(good.scene, good.sent);
    }
    if (isOvertaken) {
      this.#needsScene ||= !good || Boolean(this.#aim);
      this.refresh();
      return;
    }
    this.#host.emit('problem', new Refusal(problem));
  }

  /**
   * @param {FrameHeader} header
   * @param {ImageBitmap} picture
   */
  #show(header, picture) {
    // A signed stream draws once before it knows our size and camera.
    if (!header.seq) return;
    this.#host.draw(picture);
    const sentAt = this.#unseen.get(header.seq);
    for (const seq of this.#unseen.keys()) {
      if (seq <= header.seq) this.#unseen.delete(seq);
    }
    while (this.#versions[1]?.seq <= header.seq) this.#versions.shift();
    this.#hasFrame = true;
    this.#failedTries = 0;
    this.#isFinal = header.final;
    this.#lastError = null;
    this.#host.emit('frame', {...header, latency: sentAt && performance.now() - sentAt});
    this.#host.update();
  }
}
