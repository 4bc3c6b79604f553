import {prefersStillness} from './motion.js';
import {add, length, mix, scale, subtract} from '../shared/vectors.js';

const CLICK_SLACK_PIXELS = 5;
const DOUBLE_CLICK_MS = 400;
const DOUBLE_CLICK_PIXELS = 25;
// A throw's speed is that of the drag's last moments.
const THROW_MS = 100;
const COAST_SECONDS = 0.25;
const SLOWEST_COAST = 0.03;

/**
 * Drags and places are [right, down] in picture heights, and places are measured from the centre. Pixels are CSS pixels
 * from the top left.
 * @typedef {object} Handlers
 * @property {() => boolean} isLive
 * @property {() => boolean} sharesPage whether a finger that sets off up or down is scrolling the page
 * @property {(event: WheelEvent) => boolean} takesWheel
 * @property {(event: PointerEvent) => Grip | null | void} grab offers a drag to a tool
 * @property {(drag: Vector) => void} turn
 * @property {(drag: Vector) => void} pan
 * @property {(factor: number, place: Vector) => void} zoom
 * @property {(pixel: Vector) => void} click
 * @property {(pixel: Vector) => void} doubleClick
 */

/**
 * @param {HTMLElement} surface
 * @param {MouseEvent} event
 */
export function pixelOf(surface, {clientX, clientY}) {
  if (document.pointerLockElement === surface) return [surface.clientWidth / 2, surface.clientHeight / 2];
  const {x, y, width} = surface.getBoundingClientRect();
  // A transform may have scaled the element.
  const inBox = scale([clientX - x, clientY - y], surface.offsetWidth / width);
  return subtract(inBox, [surface.clientLeft, surface.clientTop]);
}

/**
 * Whether an event began on the picture, and not on a button or a hotspot over it.
 * @param {Event} event
 */
export function isOnPicture(event) {
  const [origin] = event.composedPath();
  return origin === event.currentTarget || origin instanceof HTMLCanvasElement;
}

/**
 * Turns mouse, pen and touch into gestures.
 * @param {HTMLElement} surface
 * @param {import('./motion.js').Motion} motion
 * @param {Handlers} handlers
 * @returns {() => boolean} tells whether a pointer is down
 */
export function watchGestures(surface, motion, handlers) {
  /** @type {Map<number, Vector>} */
  const pointers = new Map();
  /** @type {{time: number, drag: Vector}[]} */
  let trail = [];
  let apply = handlers.turn;
  let isDrag = false;
  /** @type {Grip | null} */
  let grip = null;
  let lastClick = {time: -Infinity, point: [0, 0]};

  /** @param {MouseEvent} event */
  const pointOf = (event) => [event.clientX, event.clientY];
  /** @param {Vector} pixels */
  const inHeights = (pixels) => scale(pixels, 1 / surface.clientHeight);
  const isLocked = () => document.pointerLockElement === surface;

  /** @param {Vector} point */
  function placeOf(point) {
    const {x, y, width, height} = surface.getBoundingClientRect();
    return isLocked() ? [0, 0] : inHeights(subtract(point, [x + width / 2, y + height / 2]));
  }

  /** @type {(from: Vector, to: Vector, other: Vector) => void} */
  function pinch(from, to, other) {
    const before = length(subtract(from, other)), after = length(subtract(to, other));
    handlers.pan(inHeights(scale(subtract(to, from), 0.5)));
    if (before && after) handlers.zoom(after / before, placeOf(mix(to, other, 0.5)));
  }

  /** @param {PointerEvent} event */
  function click(event) {
    const point = pointOf(event);
    const isSecond = event.timeStamp - lastClick.time < DOUBLE_CLICK_MS &&
      length(subtract(point, lastClick.point)) < DOUBLE_CLICK_PIXELS;
    lastClick = {time: isSecond ? -Infinity : event.timeStamp, point};
    (isSecond ? handlers.doubleClick : handlers.click)(pixelOf(surface, event));
  }

  /** @param {number} now */
  function coast(now) {
    const recent = trail.filter(({time}) => now - time < THROW_MS);
    if (recent.length < 2 || prefersStillness()) return;
    let velocity = scale(recent.map(({drag}) => drag).reduce(add), 1000 / THROW_MS);
    motion.start((seconds) => {
      velocity = scale(velocity, Math.exp(-seconds / COAST_SECONDS));
      if (length(velocity) < SLOWEST_COAST) return false;
      apply(scale(velocity, seconds));
      return true;
    });
  }

  function letGo() {
    grip?.end?.();
    grip = null;
  }

  surface.addEventListener('pointerdown', (event) => {
    if (!isOnPicture(event)) return;
    motion.stop();
    letGo();
    if (!pointers.size && event.button === 0) grip = handlers.grab(event) ?? null;
    if (!isLocked()) surface.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pointOf(event));
    isDrag = pointers.size > 1 || Boolean(grip);
    trail = [];
    apply = event.button > 0 || event.shiftKey || event.ctrlKey || event.metaKey ? handlers.pan : handlers.turn;
  });

  surface.addEventListener('pointermove', (event) => {
    const from = pointers.get(event.pointerId), to = pointOf(event);
    if (isLocked()) handlers.turn(inHeights([event.movementX, event.movementY]));
    if (isLocked() || !from) return;
    const [across, down] = subtract(to, from).map(Math.abs);
    const isScroll = event.pointerType === 'touch' && down > across && handlers.sharesPage();
    isDrag ||= !isScroll && Math.hypot(across, down) > CLICK_SLACK_PIXELS;
    if (!isDrag) return;
    pointers.set(event.pointerId, to);
    const other = [...pointers].find(([id]) => id !== event.pointerId);
    if (grip) {
      grip.move(pixelOf(surface, event));
    } else if (other) {
      pinch(from, to, other[1]);
    } else {
      const drag = inHeights(subtract(to, from));
      trail = [...trail.slice(-50), {time: event.timeStamp, drag}];
      apply(drag);
    }
  });

  surface.addEventListener('pointerup', (event) => {
    const from = pointers.get(event.pointerId);
    pointers.delete(event.pointerId);
    if (!from || pointers.size) return;
    letGo();
    if (isDrag) coast(event.timeStamp);
    else if (event.button === 0 && length(subtract(pointOf(event), from)) <= CLICK_SLACK_PIXELS) click(event);
  });

  surface.addEventListener('pointercancel', (event) => pointers.delete(event.pointerId) && letGo());
  surface.addEventListener('contextmenu', (event) => handlers.isLive() && isOnPicture(event) && event.preventDefault());

  surface.addEventListener('wheel', (event) => {
    if (!handlers.takesWheel(event)) return;
    event.preventDefault();
    const pixels = event.deltaY * [1, 30, surface.clientHeight][event.deltaMode];
    // A pinch on a touchpad comes as a slow wheel with Ctrl.
    const rate = event.ctrlKey && Math.abs(pixels) < 50 ? 0.01 : 0.0015;
    handlers.zoom(Math.exp(-pixels * rate), placeOf(pointOf(event)));
  }, {passive: false});

  return () => pointers.size > 0;
}
