/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * An input, a menu, a text area or a button: they share the members that matter here.
 * @param {string} id
 */
export const fieldById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @param {string} id */
export const dialogById = (id) => /** @type {HTMLDialogElement} */ (byId(id));

/**
 * Strings among the children become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * Fills a description list, leaving out empty values.
 * @type {(id: string, rows: Record<string, unknown>) => void}
 */
export function fillList(id, rows) {
  byId(id).replaceChildren(...Object.entries(rows).flatMap(
    ([name, value]) => value ? [make('dt', {}, name), make('dd', {}, `${value}`)] : []));
}

/** @type {(target: EventTarget, names: string, listener: (detail: Json) => void) => void} */
export function listen(target, names, listener) {
  for (const name of names.split(' ')) {
    target.addEventListener(name, (event) => listener(/** @type {CustomEvent} */ (event).detail));
  }
}
