import {signedIn, withUnsigned} from '../shared/api.js';
import {Video, decodesVideo} from './video.js';

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 4000;
const FRAME_MS = 1000 / 30;
// Enough for a round trip of half a second. The server uses only as much of it as the link carries.
const WINDOW = 16;
// The server closes an idle stream with this code when another viewer needs its place.
const MADE_WAY = 1013;

/**
 * @typedef {object} Listener
 * @property {() => void} open also after each reconnection, when the server knows nothing of the scene
 * @property {() => void} close
 * @property {(message: Json) => void} message
 * @property {(header: FrameHeader, picture: Picture) => void} frame
 */

/** The WebSocket: numbers messages, decodes and acknowledges frames, and connects again until it is closed. */
export class Stream {
  /** It has given up its place, and connects again only when it is woken. */
  isAsleep = false;

  /** @type {WebSocket | undefined} */
  #socket;
  #seq = 0;
  #retryMs = FIRST_RETRY_MS;
  #retryTimer = 0;
  #roundTripMs = 0;

  /**
   * @param {URL} url
   * @param {Listener} listener
   */
  constructor(url, listener) {
    this.url = url;
    this.listener = listener;
    this.#connect();
  }

  /** How many frames it takes to keep the link busy. */
  get framesInFlight() {
    return Math.min(2 + Math.floor(this.#roundTripMs / FRAME_MS), WINDOW);
  }

  get isClosed() {
    return !this.#socket;
  }

  get isOpen() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  /**
   * @param {string} type
   * @param {object} fields
   * @returns {number} the message's `seq`
   */
  send(type, fields) {
    this.#socket?.send(JSON.stringify({type, seq: ++this.#seq, ...fields}));
    return this.#seq;
  }

  wake() {
    if (!this.isAsleep) return;
    this.isAsleep = false;
    this.#connect();
  }

  close() {
    this.isAsleep = false;
    clearTimeout(this.#retryTimer);
    this.#socket?.close();
    this.#socket = undefined;
  }

  #connect() {
    /** @type {Record<string, string | number>} */
    const link = {window: WINDOW, ...decodesVideo() && {codec: 'vp9'}};
    for (const name of this.url.searchParams.keys()) delete link[name];
    const socket = this.#socket = new WebSocket(withUnsigned(signedIn(this.url), link).href.replace(/^http/, 'ws'));
    const video = new Video();
    socket.addEventListener('close', () => queue.then(() => video.close()));
    socket.binaryType = 'arraybuffer';
    // Decoding takes time, and nothing may overtake a frame that came before it.
    let queue = Promise.resolve();
    /** @param {() => Promise<void> | void} task */
    const inTurn = (task) => {
      queue = queue.then(() => socket === this.#socket ? task() : undefined).catch(console.error);
    };
    const began = performance.now();
    socket.onopen = () => {
      // TCP, any TLS and the upgrade each take a round trip.
      this.#roundTripMs = (performance.now() - began) / (this.url.protocol === 'https:' ? 3 : 2);
      inTurn(this.listener.open);
    };
    socket.onmessage = ({data}) => inTurn(() => typeof data === 'string'
      ? this.listener.message(JSON.parse(data)) : this.#receiveFrame(socket, video, data));
    socket.onclose = ({code}) => inTurn(() => {
      this.isAsleep = code === MADE_WAY;
      // At random, so that a restarted server's viewers don't all come back at once.
      const delay = this.#retryMs * (0.5 + Math.random() / 2);
      if (!this.isAsleep) this.#retryTimer = setTimeout(() => this.#connect(), delay);
      this.#retryMs = Math.min(this.#retryMs * 2, LONGEST_RETRY_MS);
      this.listener.close();
    });
  }

  /**
   * @param {WebSocket} socket
   * @param {Video} video
   * @param {ArrayBuffer} bytes
   */
  async #receiveFrame(socket, video, bytes) {
    const headerLength = new DataView(bytes).getUint32(0, true);
    /** @type {FrameHeader} */
    const header = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, headerLength)));
    socket.send(JSON.stringify({type: 'ack', frame: header.frame}));
    this.#retryMs = FIRST_RETRY_MS;
    const image = new Uint8Array(bytes, 4 + headerLength);
    const isVideo = header.format === 'vp9';
    const picture = await (isVideo ? video.decode(header, image) : createImageBitmap(new Blob([image])));
    if (!picture) {
      // With no more hope of video, the next connection asks for none.
      if (decodesVideo()) socket.send(JSON.stringify({type: 'ack', frame: header.frame, key: true}));
      else socket.close();
      return;
    }
    if (socket === this.#socket) this.listener.frame(header, picture);
    picture.close();
  }
}
