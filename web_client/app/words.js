/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * Such as "1 node" or "1.2M triangles".
 * @type {(count: number, noun: string, notation?: 'compact' | 'standard') => string}
 */
export const counted = (count, noun, notation = 'compact') =>
  `${count.toLocaleString('en', {notation})} ${noun}${count === 1 ? '' : 's'}`;

/** @type {Record<string, string>} */
export const UNITS = {micron: 'µm', millimeter: 'mm', centimeter: 'cm', meter: 'm', inch: 'in', foot: 'ft'};

/**
 * To five digits, which is all that a mesh's floats and a pick can promise. Noise that is far smaller than `whole`
 * becomes 0.
 * @type {(value: number, whole?: number) => string}
 */
export function figure(value, whole = value) {
  const decimals = Math.min(Math.max(4 - Math.floor(Math.log10(Math.abs(whole) || 1)), 0), 20);
  return (Number(value.toFixed(decimals)) || 0).toLocaleString('en', {maximumFractionDigits: decimals});
}

/**
 * Such as "12.5 mm²". A number with no unit stands alone.
 * @type {(text: string, unit: string, power?: string) => string}
 */
export const withUnit = (text, unit, power = '') => unit ? `${text} ${unit}${power}` : text;

/** @param {number} seconds since 1970 */
export const moment = (seconds) =>
  new Date(seconds * 1000).toLocaleString(undefined, {dateStyle: 'medium', timeStyle: 'short'});

/** @param {number} bytes */
export function inBytes(bytes) {
  const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), 3);
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${['bytes', 'KiB', 'MiB', 'GiB'][power]}`;
}

/** @param {Facts} facts */
export const titleOf = (facts) => facts.name || facts.id.slice(0, 12);
