const RESIZE_AFTER_MS = 60;

/** Watches where an element stands in its page: its size, the screen's density and theme, and whether it shows. */
export class Surroundings {
  /** It is within a screen's height or width of showing. */
  isNear = false;

  #element;
  #listener;
  #isInViewport = false;
  #timer = 0;
  #observers;
  /** @type {MediaQueryList[]} */
  #mediaQueries = [];
  #update = () => this.#listener.update();

  /**
   * @param {HTMLElement} element
   * @param {{stretch: () => void, layOut: () => void, update: () => void}} listener `stretch` is called at each change
   *   of size, `layOut` once changes have settled, and `update` when anything else may have changed
   */
  constructor(element, listener) {
    this.#element = element;
    this.#listener = listener;
    /** @type {(rootMargin: string, note: (isInside: boolean) => void) => IntersectionObserver} */
    const within = (rootMargin, note) => new IntersectionObserver(
      (entries) => note(entries[entries.length - 1].isIntersecting), {rootMargin});
    this.#observers = [
      new ResizeObserver(() => {
        listener.stretch();
        this.scheduleLayout();
      }),
      within('100%', (isInside) => {
        this.isNear = isInside;
        if (isInside) this.scheduleLayout();
      }),
      within('0px', (isInside) => {
        this.#isInViewport = isInside;
        listener.update();
      }),
    ];
  }

  get isOnScreen() {
    return this.#isInViewport && !document.hidden;
  }

  get isSettling() {
    return this.#timer !== 0;
  }

  watch() {
    for (const observer of this.#observers) observer.observe(this.#element);
    document.addEventListener('visibilitychange', this.#update);
  }

  unwatch() {
    for (const observer of this.#observers) observer.disconnect();
    document.removeEventListener('visibilitychange', this.#update);
    this.#watchMedia([]);
    this.isNear = this.#isInViewport = false;
  }

  scheduleLayout() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#timer = 0;
      if (this.#element.clientWidth && this.#element.clientHeight) {
        // Neither another screen's pixel ratio nor dark mode changes the element's size.
        this.#watchMedia([`(resolution: ${devicePixelRatio}dppx)`, '(prefers-color-scheme: dark)']);
        this.#listener.layOut();
      }
      this.#update();
    }, RESIZE_AFTER_MS);
    this.#update();
  }

  /** @param {string[]} queries */
  #watchMedia(queries) {
    for (const query of this.#mediaQueries) query.onchange = null;
    this.#mediaQueries = queries.map(
      (query) => Object.assign(matchMedia(query), {onchange: () => this.scheduleLayout()}));
  }
}
