import {byId} from '../shared/dom.js';

const TABS = ['parts', 'look', 'about', 'export', 'source'];

/** The side panel and its tabs. On a phone it starts closed, and opens below the picture. */
export class Panel {
  #onShow;
  /**
   * Until one is chosen, the first that there is shows.
   * @type {string | null}
   */
  #chosen = null;

  /** @param {(isOpen: boolean) => void} onShow */
  constructor(onShow) {
    this.#onShow = onShow;
    for (const name of TABS) {
      const tab = byId(`${name}-tab`);
      tab.onclick = () => this.showTab(name);
      tab.onkeydown = ({key}) => {
        const tabs = this.#offered, step = Number(key === 'ArrowRight') - Number(key === 'ArrowLeft');
        const next = tabs[tabs.indexOf(name) + step];
        if (!step || !next) return;
        this.showTab(next);
        byId(`${next}-tab`).focus();
      };
    }
    byId('toggle-panel').onclick = () => this.toggle();
    // A tab that comes later, such as Parts, doesn't take the place of one that is in use.
    byId('panel').addEventListener('input', () => {
      this.#chosen = byId('panel').dataset.tab ?? null;
    });
    this.toggle(innerWidth >= 900);
  }

  toggle(isOpen = byId('panel').hidden) {
    byId('panel').hidden = !isOpen;
    byId('toggle-panel').setAttribute('aria-expanded', `${isOpen}`);
    this.#onShow(isOpen);
  }

  /** @param {string} wanted */
  showTab(wanted) {
    this.#chosen = wanted;
    this.#show();
    this.toggle(true);
  }

  /** @param {Record<string, unknown>} tabs whether each has anything to show */
  offer(tabs) {
    for (const [name, isOffered] of Object.entries(tabs)) byId(`${name}-tab`).hidden = !isOffered;
    this.#show();
  }

  get #offered() {
    return TABS.filter((name) => !byId(`${name}-tab`).hidden);
  }

  #show() {
    const shown = this.#offered.find((name) => name === this.#chosen) ?? this.#offered[0];
    byId('panel').dataset.tab = shown;
    byId('panel-name').textContent = byId('parts-tab').hidden ? 'Panel' : 'Parts';
    for (const name of TABS) {
      byId(name).hidden = name !== shown;
      byId(`${name}-tab`).setAttribute('aria-selected', `${name === shown}`);
      byId(`${name}-tab`).tabIndex = name === shown ? 0 : -1;
    }
  }
}
