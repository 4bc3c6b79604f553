/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * Such as "1 node" or "1.2M triangles".
 * @type {(count: number, noun: string) => string}
 */
export const counted = (count, noun) =>
  `${count.toLocaleString('en', {notation: 'compact'})} ${noun}${count === 1 ? '' : 's'}`;

/** @param {number} bytes */
export function inBytes(bytes) {
  const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), 3);
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${['bytes', 'KiB', 'MiB', 'GiB'][power]}`;
}

/** @param {Facts} facts */
export const titleOf = (facts) => facts.name || facts.id.slice(0, 12);
