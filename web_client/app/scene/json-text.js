// JSON as text: laying it out, and finding places in it. Browsers' own parsers give neither.
import {isNested} from '../../shared/json-patch.js';

const LINE_LENGTH = 62;

/**
 * Indented, with short values and rows of numbers on one line.
 * @type {(json: Json, indent?: string) => string}
 */
export function layOut(json, indent = '') {
  if (!isNested(json)) return JSON.stringify(json);
  const inner = `${indent}  `, isList = Array.isArray(json);
  const [open, close] = isList ? '[]' : '{}';
  const items = Object.entries(json).map(
    ([key, value]) => (isList ? '' : `${JSON.stringify(key)}: `) + layOut(value, inner));
  const line = items.join(', ');
  if (indent && indent.length + line.length < LINE_LENGTH - 6 && !line.includes('\n')) return open + line + close;
  const isPacked = isList && items.every((item) => !/[{\n]/.test(item));
  const rows = [];
  for (const item of items) {
    if (isPacked && inner.length + `${rows.at(-1)}, ${item}`.length < LINE_LENGTH && rows.length) {
      rows[rows.length - 1] += `, ${item}`;
    } else {
      rows.push(item);
    }
  }
  return `${open}\n${inner}${rows.join(`,\n${inner}`)}\n${indent}${close}`;
}

const SPACE = /[ \t\r\n]*/y;
// eslint-disable-next-line no-control-regex
const STRING = /"[^"\\\x00-\x1f]*(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})[^"\\\x00-\x1f]*)*"/y;
const WORD = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;

/**
 * Where the text stops being JSON and why; or else where the value at a path is, or the nearest that holds it.
 * @param {string} text
 * @param {Path} path
 * @returns {{start: number, end: number, mistake?: string}}
 */
export function locate(text, path) {
  let at = 0, found = {start: 0, end: 0, depth: -1};

  /**
   * Reads the pattern if it comes next.
   * @param {RegExp | string} pattern
   */
  function take(pattern) {
    SPACE.lastIndex = at;
    at += SPACE.exec(text)?.[0].length ?? 0;
    if (typeof pattern !== 'string') pattern.lastIndex = at;
    const token = typeof pattern === 'string' ? text.startsWith(pattern, at) && pattern : pattern.exec(text)?.[0];
    at += token ? token.length : 0;
    return token || '';
  }

  /** @type {(wanted: string) => never} */
  function expected(wanted) {
    throw new SyntaxError(`expected ${wanted}`);
  }

  /**
   * `depth` counts the steps of the path that lead here, or is -1 off it.
   * @param {number} depth
   */
  function readValue(depth) {
    take('');
    const start = at;
    const close = take('{') ? '}' : take('[') ? ']' : '';
    if (!close && !take(STRING) && !take(WORD)) expected('a value');
    if (close && !take(close)) {
      let index = 0;
      do {
        const key = close === ']' ? index++ : JSON.parse(take(STRING) || expected('a key in double quotes'));
        if (close === '}' && !take(':')) expected('a colon');
        readValue(depth >= 0 && `${key}` === path[depth] ? depth + 1 : -1);
      } while (take(','));
      if (!take(close)) expected(`a comma or ${close}`);
    }
    if (depth > found.depth) found = {start, end: at, depth};
  }

  try {
    readValue(0);
    take('');
    return at < text.length ? expected('nothing more') : found;
  } catch (error) {
    return {start: at, end: at + 1, mistake: /** @type {Error} */ (error).message};
  }
}
