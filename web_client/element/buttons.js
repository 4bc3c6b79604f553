const SVG = 'http://www.w3.org/2000/svg';

/** @type {Record<string, string>} */
const ICONS = {
  Play: 'M7 4v16l13-8z',
  Pause: 'M8 5v14m8-14v14',
  'Reset the view': 'M3.5 14a9 9 0 1 0 1.5-7.5L3 9m0-5v5h5',
  'Full screen': 'M3 9V3h6m6 0h6v6m0 6v6h-6m-6 0H3v-6',
  'Leave full screen': 'M3 9h6V3m6 0v6h6m0 6h-6v6m-6 0v-6H3',
};

/** The buttons over a view's picture. */
export class Buttons {
  row = document.createElement('div');
  #view;
  #showPlay;
  #showReset;
  #showFullScreen;

  /** @param {import('../farframe-view.js').FarframeView} view */
  constructor(view) {
    this.#view = view;
    this.row.setAttribute('part', 'buttons');
    this.#showPlay = this.#add('play', () => view.paused ? view.play() : view.pause());
    this.#showReset = this.#add('reset', () => view.reset());
    this.#showFullScreen = this.#add(
      'full-screen', () => view.matches(':fullscreen') ? document.exitFullscreen() : view.requestFullscreen());
    view.addEventListener('fullscreenchange', () => this.update());
  }

  update() {
    const view = this.#view;
    const isUseful = view.canGoLive && !['empty', 'failed'].includes(view.state);
    const areWanted = isUseful && view.hasAttribute('buttons');
    // What moves by itself can always be stopped.
    this.#showPlay(isUseful && view.matches('[auto-rotate], [autoplay]') && (view.paused ? 'Play' : 'Pause'));
    this.#showReset(areWanted && 'Reset the view');
    this.#showFullScreen(
      areWanted && document.fullscreenEnabled && (view.matches(':fullscreen') ? 'Leave full screen' : 'Full screen'));
  }

  /**
   * @param {string} name
   * @param {() => void} onclick
   * @returns {(label: string | false) => void} shows the button with that label and its icon, or hides it
   */
  #add(name, onclick) {
    const button = Object.assign(document.createElement('button'), {type: 'button', hidden: true, onclick});
    const icon = document.createElementNS(SVG, 'svg'), path = document.createElementNS(SVG, 'path');
    button.setAttribute('part', `button ${name}`);
    icon.setAttribute('viewBox', '0 0 24 24');
    icon.append(path);
    button.append(icon);
    this.row.append(button);
    return (label) => {
      button.toggleAttribute('hidden', !label);
      if (!label || label === button.title) return;
      button.setAttribute('aria-label', button.title = label);
      path.setAttribute('d', ICONS[label]);
    };
  }
}
