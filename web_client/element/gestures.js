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
 * Drags and places are [right, down] in picture heights, and places are measured from the centre.
 * @typedef {object} Handlers
 * @property {() => boolean} isLive whether the wheel is ours, or else the page's
 * @property {(drag: Vector) => void} turn
 * @property {(drag: Vector) => void} pan
 * @property {(factor: number, place: Vector) => void} zoom
 * @property {(place: Vector) => void} click
 * @property {(place: Vector) => void} doubleClick
 */

/**
 * Turns mouse, pen and touch into gestures.
 * @param {HTMLElement} surface
 * @param {import('./motion.js').Motion} motion
 * @param {Handlers} handlers
 */
export function watchGestures(surface, motion, handlers) {
  /** @type {Map<number, Vector>} */
  const pointers = new Map();
  /** @type {{time: number, drag: Vector}[]} */
  let trail = [];
  let apply = handlers.turn;
  let isDrag = false;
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
    (isSecond ? handlers.doubleClick : handlers.click)(placeOf(point));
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

  surface.addEventListener('pointerdown', (event) => {
    motion.stop();
    if (!isLocked()) surface.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pointOf(event));
    isDrag = pointers.size > 1;
    trail = [];
    apply = event.button > 0 || event.shiftKey || event.ctrlKey || event.metaKey ? handlers.pan : handlers.turn;
  });

  surface.addEventListener('pointermove', (event) => {
    const from = pointers.get(event.pointerId), to = pointOf(event);
    if (isLocked()) handlers.turn(inHeights([event.movementX, event.movementY]));
    if (isLocked() || !from) return;
    isDrag ||= length(subtract(to, from)) > CLICK_SLACK_PIXELS;
    if (!isDrag) return;
    pointers.set(event.pointerId, to);
    const other = [...pointers].find(([id]) => id !== event.pointerId);
    if (other) {
      pinch(from, to, other[1]);
    } else {
      const drag = inHeights(subtract(to, from));
      trail = [...trail.slice(-50), {time: event.timeStamp, drag}];
      apply(drag);
    }
  });

  surface.addEventListener('pointerup', (event) => {
    if (!pointers.delete(event.pointerId) || pointers.size) return;
    if (isDrag) coast(event.timeStamp);
    else if (event.button === 0) click(event);
  });

  surface.addEventListener('pointercancel', (event) => pointers.delete(event.pointerId));
  surface.addEventListener('contextmenu', (event) => handlers.isLive() && event.preventDefault());

  surface.addEventListener('wheel', (event) => {
    if (!handlers.isLive()) return;
    event.preventDefault();
    const pixels = event.deltaY * [1, 30, surface.clientHeight][event.deltaMode];
    // A pinch on a touchpad comes as a slow wheel with Ctrl.
    const rate = event.ctrlKey && Math.abs(pixels) < 50 ? 0.01 : 0.0015;
    handlers.zoom(Math.exp(-pixels * rate), placeOf(pointOf(event)));
  }, {passive: false});
}
