// Marks that are drawn over the picture, at places in its world.
import {make} from '../../shared/dom.js';
import {shape} from '../icons.js';

// A label would hide a mark that is smaller than this.
const SMALL_MARK_PIXELS = 110;

/** @typedef {import('../../farframe-view.js').FarframeView} View */

/**
 * A line through points, which is broken where they are behind the eye.
 * @type {(view: View, points: Vector[], className: string) => SVGElement}
 */
export function polyline(view, points, className) {
  const places = points.map((point) => view.project(point));
  const steps = places.map((place, i) => place ? `${places[i - 1] ? 'L' : 'M'}${place[0]} ${place[1]}` : '');
  return shape('path', {d: steps.join(''), class: className});
}

/** @type {(view: View, point: Vector, className: string) => SVGElement[]} */
export function dot(view, point, className) {
  const place = view.project(point);
  return place ? [shape('circle', {cx: place[0], cy: place[1], r: 4.5, class: className})] : [];
}

/** @type {(view: View, element: HTMLElement, point: Vector | null) => HTMLElement} */
export function pin(view, element, point) {
  const place = point && view.project(point);
  element.hidden = !place;
  if (place) Object.assign(element.style, {left: `${place[0]}px`, top: `${place[1]}px`});
  return element;
}

/**
 * Words at a point of a mark, or above the mark if that is small.
 * @type {(view: View, text: string, className: string, point: Vector, mark: Vector[]) => HTMLElement}
 */
export function label(view, text, className, point, mark) {
  const element = pin(view, make('b', {className}, text), point);
  const places = mark.map((corner) => view.project(corner) ?? [Infinity, Infinity]);
  const [xs, ys] = [0, 1].map((axis) => places.map((place) => place[axis]));
  if (Math.hypot(Math.max(...xs) - Math.min(...xs), Math.max(...ys) - Math.min(...ys)) < SMALL_MARK_PIXELS) {
    element.style.top = `${Math.min(...ys) - 20}px`;
  }
  return element;
}
