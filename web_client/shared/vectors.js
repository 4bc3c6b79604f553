/** @type {(a: Vector, b: Vector) => Vector} */
export const add = (a, b) => a.map((value, i) => value + b[i]);

/** @type {(a: Vector, b: Vector) => Vector} */
export const subtract = (a, b) => a.map((value, i) => value - b[i]);

/** @type {(a: Vector, factor: number) => Vector} */
export const scale = (a, factor) => a.map((value) => value * factor);

/** @type {(a: Vector, b: Vector, share: number) => Vector} */
export const mix = (a, b, share) => add(a, scale(subtract(b, a), share));

/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);

/** @type {(a: Vector, b: Vector) => Vector} */
export const cross = ([x, y, z], [u, v, w]) => [y * w - z * v, z * u - x * w, x * v - y * u];

/** @type {(a: Vector) => number} */
export const length = (a) => Math.hypot(...a);

/** @type {(a: Vector) => Vector} */
export const normalized = (a) => scale(a, 1 / length(a));

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @type {(bounds: Bounds | null) => Vector} */
export const centreOf = (bounds) => bounds ? mix(bounds.min, bounds.max, 0.5) : [0, 0, 0];

/**
 * The diagonal, or 1 where there is none.
 * @type {(bounds: Bounds | null) => number}
 */
export const sizeOf = (bounds) => bounds && length(subtract(bounds.max, bounds.min)) || 1;

export const RADIANS = Math.PI / 180;
