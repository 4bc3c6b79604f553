import {byId, listen} from '../../shared/dom.js';
import {isNested, toPath} from '../../shared/json-patch.js';
import {layOut, locate} from './json-text.js';
import {inBytes} from '../words.js';

const APPLY_AFTER_MS = 200;
const LONGEST_TEXT = 2 * 1024 * 1024;

/** The scene as JSON, applied as it is typed. */
export class Editor {
  #view;
  #area = /** @type {HTMLTextAreaElement} */ (byId('json'));
  /**
   * The scene that the text stands for.
   * @type {Scene}
   */
  #shown;
  #timer = 0;

  /** @param {import('../../farframe-view.js').FarframeView} view */
  constructor(view) {
    this.#view = view;
    listen(view, 'scenechange', () => this.refresh());
    this.#area.oninput = () => {
      this.#numberLines();
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#apply(), APPLY_AFTER_MS);
    };
    this.#area.onscroll = () => byId('source').style.setProperty('--scroll', `${-this.#area.scrollTop}px`);
    this.#area.onkeydown = (event) => {
      if (event.key === 'Escape') view.focus();
    };
  }

  /** Shows a scene that was changed elsewhere, if the editor is in sight. */
  refresh() {
    if (!this.#area.offsetParent || this.#shown === this.#view.scene) return;
    this.reset();
    this.#shown = this.#view.scene;
    const {length} = JSON.stringify(this.#shown) ?? '';
    this.#area.readOnly = length > LONGEST_TEXT;
    this.#area.value = this.#area.readOnly
      ? `This scene is ${inBytes(length)}.\nThe editor takes up to ${inBytes(LONGEST_TEXT)}.`
      : layOut(this.#shown ?? {});
    this.#numberLines();
  }

  reset() {
    clearTimeout(this.#timer);
    this.#shown = undefined;
    this.clearFault();
  }

  /**
   * Points at the place that the server refused, and says whether it could.
   * @param {import('../../shared/api.js').Refusal} refusal
   */
  pointAt({pointer, message}) {
    if (pointer === undefined || !this.#area.offsetParent || this.#area.readOnly) return false;
    this.#showFault(locate(this.#area.value, toPath(pointer)), message);
    return true;
  }

  #apply() {
    const place = locate(this.#area.value, []);
    const scene = place.mistake ? null : JSON.parse(this.#area.value);
    if (isNested(scene) && !Array.isArray(scene)) {
      this.clearFault();
      this.#view.scene = this.#shown = scene;
    } else {
      this.#showFault(place, place.mistake ?? 'a scene is an object, such as {"nodes": []}');
    }
  }

  #numberLines() {
    byId('line-numbers').textContent = this.#area.value.split('\n').map((_, i) => i + 1).join('\n');
  }

  clearFault() {
    byId('fault').hidden = byId('fault-line').hidden = true;
    this.#area.removeAttribute('aria-invalid');
  }

  /**
   * @param {{start: number, end: number}} place
   * @param {string} message
   */
  #showFault({start, end}, message) {
    const lines = this.#area.value.slice(0, start).split('\n');
    const fault = byId('fault'), band = byId('fault-line');
    fault.textContent = `Line ${lines.length}, column ${lines[lines.length - 1].length + 1}: ${message}`;
    band.style.setProperty('--line-index', `${lines.length - 1}`);
    fault.hidden = band.hidden = false;
    this.#area.setAttribute('aria-invalid', 'true');
    const reveal = () => this.#area.scrollTo(0, band.offsetTop - this.#area.clientHeight / 3);
    if (document.activeElement !== this.#area) reveal();
    fault.onclick = () => {
      this.#area.focus();
      this.#area.setSelectionRange(start, end);
      reveal();
    };
  }
}
