const SVG = 'http://www.w3.org/2000/svg';

/**
 * Like `make`, for SVG. Strings among the children become text, never markup.
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function shape(tag, attributes, ...children) {
  const element = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

/**
 * One of the page's symbols.
 * @param {string} name
 */
export const icon = (name) => shape('svg', {class: 'icon'}, shape('use', {href: `#i-${name}`}));
