import {byId} from '../shared/dom.js';

const TABS = ['look', 'source', 'share'];

/** The side panel and its tabs. On a phone it starts closed, and opens below the picture. */
export class Panel {
  #onShow;

  /** @param {() => void} onShow */
  constructor(onShow) {
    this.#onShow = onShow;
    TABS.forEach((name, place) => {
      const tab = byId(`${name}-tab`);
      tab.onclick = () => this.showTab(name);
      tab.onkeydown = ({key}) => {
        const next = TABS[place + Number(key === 'ArrowRight') - Number(key === 'ArrowLeft')] ?? name;
        this.showTab(next);
        byId(`${next}-tab`).focus();
      };
    });
    byId('toggle-panel').onclick = () => this.toggle();
    this.showTab(TABS[0]);
    this.toggle(innerWidth >= 900);
  }

  toggle(isOpen = byId('panel').hidden) {
    byId('panel').hidden = !isOpen;
    byId('toggle-panel').setAttribute('aria-expanded', `${isOpen}`);
    this.#onShow();
  }

  /** @param {string} wanted */
  showTab(wanted) {
    byId('panel').dataset.tab = wanted;
    for (const name of TABS) {
      byId(name).hidden = name !== wanted;
      byId(`${name}-tab`).setAttribute('aria-selected', `${name === wanted}`);
      byId(`${name}-tab`).tabIndex = name === wanted ? 0 : -1;
    }
    this.toggle(true);
  }
}
