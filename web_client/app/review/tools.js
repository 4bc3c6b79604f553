import {byId} from '../../shared/dom.js';

const NAMES = ['section', 'explode', 'measure'];

/** Which tool's card is open. What a tool has done stays when its card closes. Its event is `change`. */
export class Tools extends EventTarget {
  /** @type {string | null} */
  current = null;

  constructor() {
    super();
    for (const name of NAMES) byId(`${name}-tool`).onclick = () => this.toggle(name);
    byId('close-tool').onclick = () => this.open(null);
    this.open(null);
  }

  /** @param {string} name */
  toggle(name) {
    if (!byId(`${name}-tool`).hidden) this.open(this.current === name ? null : name);
  }

  /** @param {string | null} wanted */
  open(wanted) {
    if (byId('tool-card').contains(document.activeElement)) byId('view').focus();
    this.current = wanted;
    byId('tool-card').hidden = !wanted;
    byId('stage').dataset.tool = wanted ?? '';
    for (const name of NAMES) {
      byId(name).hidden = name !== wanted;
      byId(`${name}-tool`).setAttribute('aria-expanded', `${name === wanted}`);
    }
    this.dispatchEvent(new Event('change'));
  }

  /**
   * Puts a dot on the button of a tool whose work is in the picture.
   * @param {string} name
   * @param {unknown} isInUse
   */
  markInUse(name, isInUse) {
    byId(`${name}-tool`).classList.toggle('in-use', Boolean(isInUse));
  }
}
