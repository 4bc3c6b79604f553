import {Refusal, request} from '../shared/api.js';
import {difference, withValue} from '../shared/json-patch.js';
import {fitForOrbit} from '../shared/scenes.js';
import {centreOf, length, sizeOf, subtract} from '../shared/vectors.js';
import {differByOrbit, directionOf, toOrbit} from './camera.js';
import {withoutIntrinsics} from './lens.js';
import {SentOptions} from './options.js';
import {termsOf} from './terms.js';
import {Stream} from './stream.js';

// Changes merge for this long, so that a fast mouse or screen does not flood the server.
const SEND_EVERY_MS = 14;
// A stream that ends with one of these is worth opening again.
const PASSING_TROUBLE = ['busy', 'unavailable'];
const TRIES_IN_SILENCE = 3;

/**
 * @typedef {object} Host
 * @property {(scene: Scene) => Scene} dress the scene as the server should draw it
 * @property {() => string} backdrop the colour behind the picture
 * @property {(picture: Picture, shot: Shot | undefined) => void} draw
 * @property {(name: string, detail?: unknown) => void} emit
 * @property {() => void} update `state` may have changed
 *
 * @typedef {object} Start
 * @property {Scene} scene undefined on an asset's own stream
 * @property {Camera} camera
 * @property {StreamOptions} options
 * @property {Size} size
 * @property {boolean} followsPicture the view shows a good picture already, so a draft of the first view is no gain
 *
 * @typedef {{seq: number, scene: Scene, sent: Scene}} Version
 */

/** @param {Camera} camera */
const isPinned = (camera) => Boolean(camera.distance ?? camera.position);

/** Keeps a stream's scene, options, camera and size as they are wanted here, through refusals and reconnections. */
export class Session {
  /**
   * Pinned, once the server has fitted it.
   * @type {Camera | null}
   */
  camera = null;
  /** @type {Bounds | null} */
  bounds = null;
  /** @type {Clip[]} */
  animations = [];

  #host;
  #stream;
  #terms;
  #size;
  #followsPicture;
  #hasFrame = false;
  #isFinal = false;
  #hasFailed = false;
  #failedTries = 0;
  #timer = 0;
  #hasNews = false;
  #holdsOptions = false;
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
  /**
   * Moves that came while the camera was being fitted.
   * @type {((camera: Orbit) => Camera)[]}
   */
  #earlyMoves = [];
  /**
   * The last camera from the server, if that was fitted to the whole scene.
   * @type {Orbit | null}
   */
  #fitted = null;
  /** An asset's stream has said that its background is see-through, so the backdrop must stand in by an option. */
  #needsBackdrop = false;
  #needsScene = true;
  #sceneSeq = 0;
  /** The last of the messages that brought a new connection to our view. Earlier frames show something else. */
  #openingSeq = 0;
  #sentOptions = new SentOptions();
  /**
   * The camera and size last seen in a frame, then those sent since.
   * @type {Shot[]}
   */
  #shots = [];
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
  /** @type {Map<number, (answer: Json) => void>} */
  #questions = new Map();
  /**
   * An error about no message, which explains a stream that then closes.
   * @type {Problem | null}
   */
  #lastError = null;

  /**
   * @param {URL} url
   * @param {Start} start
   * @param {Host} host
   */
  constructor(url, {scene, camera, options, size, followsPicture}, host) {
    this.url = url;
    this.scene = scene;
    this.options = options;
    this.#terms = termsOf(url);
    this.#followsPicture = followsPicture;
    this.#aim = this.#framing = camera;
    this.#size = this.#terms.capped(size);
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

  /** Whether a change now would be drawn. */
  get isLive() {
    return this.#stream.isOpen && this.#hasFrame && !this.#hasFailed;
  }

  /** The camera in the form that gestures change. */
  get orbit() {
    return this.camera && toOrbit(withoutIntrinsics(this.camera, this.#size));
  }

  /** Whether the camera is one that the server fitted to the whole scene, but for its direction. */
  get isOnlyTurned() {
    return Boolean(this.#fitted && this.orbit && differByOrbit(this.#fitted, this.orbit));
  }

  /** @param {StreamOptions} options */
  setOptions(options) {
    this.options = options;
    this.refresh();
  }

  /**
   * Takes a camera that is pinned and whole as it is, and has the server complete any other.
   * @param {Camera} camera
   */
  place(camera) {
    const {projection, extent, target, distance, azimuth, elevation} = camera;
    const isWhole = [target, distance, azimuth, elevation].every((value) => value !== undefined);
    if (isWhole && (projection !== 'orthographic' || extent) && this.camera) this.move(() => camera);
    else this.aim(camera);
  }

  /**
   * Has the server fit a camera to the scene.
   * @param {Camera} camera
   */
  aim(camera) {
    this.#aim = this.#framing = camera;
    this.#earlyMoves = [];
    this.#needsScene = true;
    this.refresh();
  }

  /**
   * While a camera is being fitted, the change waits for it.
   * @param {(camera: Orbit) => Camera} change
   */
  move(change) {
    const {orbit} = this;
    if (this.#aim || !orbit) this.#earlyMoves.push(change);
    else this.camera = change(orbit);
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

  /**
   * @param {Size} wanted
   * @param {boolean} refitsTurned whether a view that has only been turned is fitted again, as one that has not is
   */
  resize(wanted, refitsTurned) {
    const size = this.#terms.capped(wanted);
    if (!difference(this.#size, size).length) return;
    this.#size = size;
    const framing = this.#framing, {orbit} = this;
    const isOwn = this.#terms.hasOwnScene;
    if (orbit && !this.#aim && this.isOnlyTurned && (framing ? isOwn : refitsTurned)) this.aim(directionOf(orbit));
    else if (framing && !isPinned(framing)) this.aim(framing);
    this.refresh();
  }

  /**
   * @param {Vector} place shares of the picture's width and height
   * @param {boolean} snap
   * @returns {Promise<Picked | null>}
   */
  pick([across, down], snap) {
    /** @type {(share: number, pixels: number) => number} */
    const pixel = (share, pixels) => Math.max(0, Math.min(Math.floor(share * pixels), pixels - 1));
    const {width, height} = this.#size;
    return this.#ask('pick', {x: pixel(across, width), y: pixel(down, height), ...snap && {snap}});
  }

  /**
   * Where some parts now lie in the world.
   * @param {number[]} parts
   * @returns {Promise<Bounds | null>}
   */
  async boundsOf(parts) {
    return (await this.#ask('fit', {parts, move: false}))?.bounds ?? null;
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
    this.#dropQuestions();
  }

  #dropQuestions() {
    for (const resolve of this.#questions.values()) resolve(null);
    this.#questions.clear();
  }

  /**
   * Sends a message that changes nothing, after all that do.
   * @param {string} type
   * @param {object} fields
   * @returns {Promise<Json>} the answer, or null if there is none
   */
  async #ask(type, fields) {
    const {allowsReview, hasOwnScene} = this.#terms;
    if (!allowsReview || !this.#stream.isOpen || !hasOwnScene && !this.#versions.length) return null;
    this.#send(true);
    return new Promise((resolve) => this.#questions.set(this.#stream.send(type, fields), resolve));
  }

  #sendAndRest() {
    this.#timer = this.#hasNews ? setTimeout(() => this.#sendAndRest(), SEND_EVERY_MS) : 0;
    if (this.#hasNews) this.#send();
    this.#host.update();
  }

  /** @param {boolean} [isUrgent] nothing may be held back */
  #send(isUrgent = this.#needsScene) {
    this.#hasNews = false;
    if (!this.#stream.isOpen) return;
    if (this.#sent.size !== this.#size) this.#noteShot(this.#change('resize', this.#sent.size = this.#size));
    // Before any options or patch, or a camera that the server fitted would follow the nodes.
    if (!this.#needsScene || this.#terms.hasOwnScene) this.#sendCamera();
    this.#sendOptions(isUrgent);
    if (this.#terms.hasOwnScene) this.#sendAim();
    else this.#sendEdits();
  }

  /**
   * Some options cost the server a new reading of the model, so only a few messages may be ahead of the frames.
   * @param {boolean} isUrgent
   */
  #sendOptions(isUrgent) {
    const wanted = this.#needsBackdrop
      ? {...this.options, background: this.options.background ?? this.#host.backdrop()} : this.options;
    const options = this.#sentOptions.changesTo(wanted);
    this.#holdsOptions = Boolean(options) && !isUrgent &&
      this.#sentOptions.countInFlight >= this.#stream.framesInFlight;
    if (options && !this.#holdsOptions) this.#sentOptions.note(this.#change('options', {options}), wanted);
  }

  #sendEdits() {
    const sent = withValue(this.#host.dress(this.scene), ['camera'], undefined);
    if (this.#needsScene) {
      this.#sendScene(this.scene, sent);
      return;
    }
    const last = this.#versions.at(-1);
    if (!last) return;
    const patch = difference(last.sent, sent);
    if (patch.length) this.#versions.push({seq: this.#change('patch', {patch}), scene: this.scene, sent});
    else last.scene = this.scene;
  }

  #sendCamera() {
    if (!this.#aim && this.#sent.camera !== this.camera) {
      this.#noteShot(this.#change('camera', {camera: this.#sent.camera = this.camera}));
    }
  }

  /** An asset's stream has its own scene, and an empty aim keeps its own camera. */
  #sendAim() {
    if (this.#aim && this.#needsScene) {
      if (Object.keys(this.#aim).length) this.#noteShot(this.#change('camera', {camera: fitForOrbit(this.#aim)}));
      this.#sent.camera = this.#aim;
      this.#sceneSeq = this.#change('resize', {...this.#size, report: true});
      this.#noteShot(this.#sceneSeq);
    }
    this.#needsScene = false;
  }

  /** @param {number} seq from which frames show the camera and size that were last sent */
  #noteShot(seq) {
    this.#shots.push({seq, camera: this.#aim ? null : this.camera, size: this.#size});
  }

  /**
   * @param {Scene} scene
   * @param {Scene} sent
   */
  #sendScene(scene, sent) {
    const camera = this.#sent.camera = this.#aim ?? this.camera;
    this.#sceneSeq = this.#change('scene', {scene: {...sent, camera: this.#aim ? fitForOrbit(camera) : camera}});
    this.#versions.push({seq: this.#sceneSeq, scene, sent});
    this.#noteShot(this.#sceneSeq);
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
    this.#shots = [];
    this.#sentOptions = new SentOptions();
    this.#unseen.clear();
    this.#lastError = null;
    this.#sendOpening();
    this.#host.update();
  }

  #sendOpening() {
    this.#send(true);
    this.#openingSeq = Math.max(0, ...this.#unseen.keys());
  }

  #end() {
    this.#dropQuestions();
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
    const refusal = await request(this.url).catch((error) => error);
    if (this.#stream.isClosed || !['unauthorized', 'forbidden'].includes(refusal.code)) return;
    this.#hasFailed = true;
    this.close();
    this.#host.emit('problem', refusal);
  }

  /** @param {Json} message */
  #receive(message) {
    this.#questions.get(message.seq)?.(message.type === 'error' ? null : message);
    this.#questions.delete(message.seq);
    if (message.type === 'loaded') this.#load(message);
    if (message.type === 'error') this.#refuse(message);
    this.#host.update();
  }

  /** @param {Loaded} loaded */
  #load(loaded) {
    // Even an aim that has been overtaken may get a frame.
    const shot = this.#shots.find(({seq}) => seq === loaded.seq);
    if (shot) shot.camera ??= loaded.camera;
    if (!loaded.seq || loaded.seq !== this.#sceneSeq || this.#needsScene) return;
    this.bounds = loaded.bounds;
    this.animations = this.#terms.leavesOpen('time') && loaded.animations || [];
    if (this.#aim) this.#takeFitted(this.#aim, loaded);
    this.#host.emit('loaded', loaded);
    this.#followsPicture &&= !this.#earlyMoves.length;
    for (const change of this.#earlyMoves.splice(0)) this.move(change);
    const {hasOwnScene, leavesOpen} = this.#terms;
    if (!loaded.transparent || this.#needsBackdrop || !hasOwnScene || !leavesOpen('background')) return;
    this.#needsBackdrop = true;
    this.#sendOpening();
  }

  /**
   * @param {Camera} aim
   * @param {Loaded} loaded
   */
  #takeFitted(aim, {camera, bounds}) {
    this.camera = camera;
    this.#aim = null;
    // A stored scene's own camera is not known here. One that looks elsewhere than at the middle was placed by hand.
    const isCentred = length(subtract(camera.target ?? [], centreOf(bounds))) < 1e-6 * sizeOf(bounds);
    const isFitted = !isPinned(aim) && !camera.position && (isCentred || Object.keys(aim).length > 0);
    this.#fitted = isFitted ? this.orbit : null;
  }

  /**
   * The server keeps the scene that it had, so go back to that.
   * @param {Problem} problem
   */
  #refuse(problem) {
    const seq = problem.seq ?? 0;
    this.#unseen.delete(seq);
    this.#shots = this.#shots.filter((shot) => shot.seq !== seq);
    // No frame will have this number.
    if (seq === this.#openingSeq) this.#openingSeq--;
    if (this.#refuseOptions(problem)) return;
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
   * @param {Problem} problem
   * @returns {boolean} whether it was about options
   */
  #refuseOptions(problem) {
    const kept = this.#sentOptions.undo(problem.seq ?? 0, this.options);
    if (kept === this.options) return false;
    this.options = kept;
    if (this.#holdsOptions) this.refresh();
    this.#host.emit('optionschange');
    this.#host.emit('problem', new Refusal(problem));
    return true;
  }

  /**
   * @param {FrameHeader} header
   * @param {Picture} picture
   */
  #show(header, picture) {
    if (!header.seq || header.seq < this.#openingSeq) return;
    while (this.#shots[1]?.seq <= header.seq) this.#shots.shift();
    const isNoGain = this.#followsPicture && !header.final && header.seq === this.#openingSeq;
    if (!isNoGain) this.#host.draw(picture, this.#shots[0]);
    this.#sentOptions.settle(header.seq);
    // Options may have been waiting for this frame.
    if (this.#holdsOptions) this.refresh();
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
