// Scenes are never changed in place, so an edit shares all that it did not touch and is quick to compare.

/** @param {Json} value */
export const isNested = (value) => typeof value === 'object' && value !== null;

/** @param {Path} path */
export const toPointer = (path) => path.map((key) => `/${`${key}`.replace(/~/g, '~0').replace(/\//g, '~1')}`).join('');

/** @param {string} pointer */
export const toPath = (pointer) =>
  pointer.split('/').slice(1).map((key) => key.replace(/~1/g, '/').replace(/~0/g, '~'));

/** @type {(json: Json, key: string | number) => Json} */
const member = (json, key) => isNested(json) && Object.hasOwn(json, key) ? json[key] : undefined;

/** @type {(json: Json, path: Path) => Json} */
export const valueAt = (json, path) => path.reduce(member, json);

/**
 * A copy with one value set, or removed if it is undefined.
 * @type {(json: Json, path: Path, value: Json) => Json}
 */
export function withValue(json, [key, ...rest], value) {
  if (key === undefined) return value;
  const inner = withValue(member(json, key), rest, value);
  if (Array.isArray(json)) return json.map((item, i) => i === Number(key) ? inner : item);
  const copy = {...json, [key]: inner};
  if (inner === undefined) delete copy[key];
  return copy;
}

/**
 * The JSON Patch from one value to another. A list that changes in length or in many places is replaced whole.
 * @type {(from: Json, to: Json, path?: Path) => Operation[]}
 */
export function difference(from, to, path = []) {
  if (from === to) return [];
  if (to === undefined) return [{op: 'remove', path: toPointer(path)}];
  const isList = Array.isArray(to);
  if (isNested(from) && isNested(to) && Array.isArray(from) === isList && (!isList || from.length === to.length)) {
    const keys = new Set([...Object.keys(from), ...Object.keys(to)]);
    const patch = [...keys].flatMap((key) => difference(member(from, key), member(to, key), [...path, key]));
    if (!isList || patch.length <= 100) return patch;
  }
  return [{op: from === undefined ? 'add' : 'replace', path: toPointer(path), value: to}];
}

/**
 * Applies a patch that `difference` made.
 * @type {(json: Json, patch: Operation[]) => Json}
 */
export const patched = (json, patch) => patch.reduce((all, {path, value}) => withValue(all, toPath(path), value), json);
