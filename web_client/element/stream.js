import {signedIn} from '../shared/api.js';

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 4000;
// The server closes an idle stream with this code when another viewer needs its place.
const MADE_WAY = 1013;

/**
 * @typedef {object} Listener
 * @property {() => void} open also after each reconnection, when the server knows nothing of the scene
 * @property {() => void} close
 * @property {(message: Json) => void} message
 * @property {(header: FrameHeader, picture: ImageBitmap) => void} frame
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

  /**
   * @param {URL} url
   * @param {Listener} listener
   */
  constructor(url, listener) {
    this.url = url;
    this.listener = listener;
    this.#connect();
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
    const socket = this.#socket = new WebSocket(signedIn(this.url).href.replace(/^http/, 'ws'));
    socket.binaryType = 'arraybuffer';
    // Decoding takes time, and nothing may overtake a frame that came before it.
    let queue = Promise.resolve();
    /** @param {() => Promise<void> | void} task */
    const inTurn = (task) => {
      queue = queue.then(() => socket === this.#socket ? task() : undefined).catch(console.error);
    };
    socket.onopen = () => inTurn(this.listener.open);
    socket.onmessage = ({data}) => inTurn(
      () => typeof data === 'string' ? this.listener.message(JSON.parse(data)) : this.#receiveFrame(socket, data));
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
   * @param {ArrayBuffer} bytes
   */
  async #receiveFrame(socket, bytes) {
    const headerLength = new DataView(bytes).getUint32(0, true);
    /** @type {FrameHeader} */
    const header = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, headerLength)));
    socket.send(JSON.stringify({type: 'ack', frame: header.frame}));
    this.#retryMs = FIRST_RETRY_MS;
    const picture = await createImageBitmap(new Blob([new Uint8Array(bytes, 4 + headerLength)]));
    if (socket === this.#socket) this.listener.frame(header, picture);
    picture.close();
  }
}
