// More than a 4K screen has costs the server time and shows nobody more.
const MOST_PIXELS = 3840 * 2160;

/**
 * The device pixels that an element covers.
 * @type {(element: Element) => Size}
 */
export function pixelSize(element) {
  const {width, height} = element.getBoundingClientRect();
  const ratio = Math.min(devicePixelRatio, Math.sqrt(MOST_PIXELS / (width * height)));
  return {width: Math.max(Math.round(width * ratio), 1), height: Math.max(Math.round(height * ratio), 1)};
}

/**
 * The element that this one is drawn within, which may be across a shadow root.
 * @type {(element: Element) => Element | null}
 */
const parentOf = (element) =>
  element.assignedSlot ?? element.parentElement ?? /** @type {ShadowRoot | null} */ (element.parentNode)?.host ?? null;

/**
 * The opaque colour that shows behind an element, as #rrggbb.
 * @param {Element} element
 */
export function backdropOf(element) {
  const colours = [];
  for (let at = /** @type {Element | null} */ (element); at; at = parentOf(at)) {
    colours.unshift(getComputedStyle(at).backgroundColor);
  }
  // A canvas reads every way that CSS has to write a colour, and blends those that are see-through.
  const context = /** @type {CanvasRenderingContext2D} */ (document.createElement('canvas').getContext('2d'));
  for (context.fillStyle of ['white', ...colours]) context.fillRect(0, 0, 1, 1);
  const bytes = [...context.getImageData(0, 0, 1, 1).data.slice(0, 3)];
  return `#${bytes.map((byte) => byte.toString(16).padStart(2, '0')).join('')}`;
}
