// The three kinds of measurement: what each reads, and how it is drawn.
import {add, cross, length, mix, normalized, scale, subtract} from '../../shared/vectors.js';
import {figure, withUnit} from '../words.js';
import {angle, arc, circleThrough, distance} from './geometry.js';

/**
 * @typedef {object} Kind
 * @property {string[]} prompts one for each point
 * @property {(points: Vector[], unit: string) => {text: string, detail?: string} | null} read
 * @property {(points: Vector[]) => {lines: Vector[][], labelAt: Vector}} outline
 */

/** @type {Record<string, Kind>} */
export const KINDS = {
  distance: {
    prompts: ['Pick the first point.', 'Pick the second point.'],
    read(points, unit) {
      const whole = distance(points);
      if (!whole) return null;
      const sides = subtract(points[1], points[0]).map((side, i) => `Δ${'XYZ'[i]} ${figure(Math.abs(side), whole)}`);
      return {text: withUnit(figure(whole), unit), detail: sides.join(' · ')};
    },
    outline: (points) => ({lines: [points], labelAt: mix(points[0], points[1], 0.5)}),
  },

  angle: {
    prompts: ['Pick a point on the first leg.', 'Pick the angle’s corner.', 'Pick a point on the second leg.'],
    read(points) {
      const degrees = angle(points);
      return degrees === null ? null : {text: `${figure(degrees, 100)}°`};
    },
    outline(points) {
      const [a, corner, b] = points, u = subtract(a, corner), v = subtract(b, corner);
      if (!length(cross(u, v))) return {lines: [points], labelAt: corner};
      const spoke = scale(normalized(u), 0.4 * Math.min(length(u), length(v)));
      const bow = arc(corner, spoke, normalized(cross(u, v)), angle(points) ?? 0);
      return {lines: [points, bow], labelAt: mix(corner, bow[bow.length >> 1], 1.5)};
    },
  },

  diameter: {
    prompts: ['Pick a point on the circle.', 'Pick a second point on it.', 'Pick a third, far from the others.'],
    read(points, unit) {
      const radius = circleThrough(points)?.radius;
      if (!radius) return null;
      return {text: `Ø ${withUnit(figure(2 * radius), unit)}`, detail: `Radius ${withUnit(figure(radius), unit)}`};
    },
    outline(points) {
      const circle = circleThrough(points);
      if (!circle) return {lines: [points], labelAt: points[1]};
      const {centre, axis} = circle, spoke = subtract(points[0], centre);
      return {lines: [arc(centre, spoke, axis, 360), [add(centre, spoke), subtract(centre, spoke)]], labelAt: centre};
    },
  },
};

/**
 * Whether a link's measurement can be used. Anyone can write a link.
 * @param {Json} json
 */
export const isMeasurement = (json) => Object.hasOwn(KINDS, json?.kind) && Array.isArray(json.spots) &&
  json.spots.length === KINDS[json.kind].prompts.length && json.spots.every((/** @type {Json} */ spot) =>
  Array.isArray(spot?.position) && spot.position.length === 3 && spot.position.every(Number.isFinite));
