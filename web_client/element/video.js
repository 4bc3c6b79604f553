// VP9 drafts, through WebCodecs. Browsers offer that only to secure pages and to localhost.

// Older versions of the type checker don't know WebCodecs.
const {VideoDecoder, EncodedVideoChunk} = /** @type {Json} */ (window);

const CONFIG = {
  codec: 'vp09.00.41.08',
  colorSpace: {primaries: 'bt709', matrix: 'smpte170m', transfer: 'iec61966-2-1', fullRange: false},
  optimizeForLatency: true,
  // A hardware decoder may keep a frame back until the next ones come.
  hardwareAcceleration: 'prefer-software',
};
const PATIENCE_MS = 2000;
const MOST_FAILURES = 3;

let isSupported = Boolean(VideoDecoder);
VideoDecoder?.isConfigSupported(CONFIG).then((/** @type {Json} */ {supported}) => {
  isSupported &&= supported;
});

export const decodesVideo = () => isSupported;

/** One connection's chain of frames. */
export class Video {
  /**
   * Null until a key frame comes, at first and after a failure.
   * @type {Json}
   */
  #decoder = null;
  /** @type {(picture: Picture | null) => void} */
  #deliver = () => {};
  #failuresInARow = 0;

  /**
   * One frame at a time. After a few failures in a row, this page is taken to decode no video.
   * @param {FrameHeader} header
   * @param {Uint8Array} data
   * @returns {Promise<Picture | null>} null if it takes a key frame to go on
   */
  async decode({key, frame, width, height}, data) {
    if (!key && !this.#decoder) return null;
    let timer = 0;
    const picture = await new Promise((resolve) => {
      this.#deliver = resolve;
      timer = setTimeout(resolve, PATIENCE_MS, null);
      this.#decoder ??= new VideoDecoder({
        output: (/** @type {Picture} */ decoded) => this.#deliver(decoded),
        error: () => this.#deliver(null),
      });
      if (key) this.#decoder.configure({...CONFIG, codedWidth: width, codedHeight: height});
      this.#decoder.decode(new EncodedVideoChunk({type: key ? 'key' : 'delta', timestamp: frame, data}));
    }).catch(() => null);
    clearTimeout(timer);
    this.#failuresInARow = picture ? 0 : this.#failuresInARow + 1;
    isSupported &&= this.#failuresInARow < MOST_FAILURES;
    if (!picture) this.close();
    return picture;
  }

  close() {
    if (this.#decoder?.state === 'configured') this.#decoder.close();
    this.#decoder = null;
  }
}
