// Sections. The user sees the file's X, Y and Z, and the option names the world's, which differ after `up`.
import {byId, listen, make} from '../../shared/dom.js';
import {RADIANS, add, centreOf, clamp, dot, length, scale, sizeOf, subtract} from '../../shared/vectors.js';
import {icon} from '../icons.js';
import {pin, polyline} from './drawing.js';

// A plane is drawn a little larger than what it cuts.
const OVERHANG = 0.03;
// A drag through the whole model is never shorter than this, even along an axis that points at the eye.
const SHORTEST_DRAG_PIXELS = 120;

/** @typedef {{at: number, isFlipped: boolean}} Cut at a coordinate on one of the world's axes */

/** @type {(option: unknown) => (Cut | undefined)[]} */
function readCuts(option) {
  const cuts = Array(3);
  for (const [, sign, axis, at] of `${option ?? ''}`.matchAll(/(-?)([xyz])@([^,]+)/g)) {
    cuts['xyz'.indexOf(axis)] = {at: Number(at), isFlipped: sign === '-'};
  }
  return cuts;
}

/** @param {(Cut | undefined)[]} cuts */
const writeCuts = (cuts) =>
  cuts.flatMap((cut, axis) => cut ? `${cut.isFlipped ? '-' : ''}${'xyz'[axis]}@${cut.at}` : []).join() || undefined;

/** The section along one of the file's axes: its row in the card, and its plane and handle in the picture. */
class Section {
  #review;
  #fileAxis;
  #toggle;
  #slider;
  #field;
  #unit = make('span', {});
  #flip;
  #handle;

  /**
   * @param {import('./review.js').Review} review
   * @param {number} fileAxis
   */
  constructor(review, fileAxis) {
    const name = 'xyz'[fileAxis], letter = name.toUpperCase(), id = `cut-${name}`;
    this.#review = review;
    this.#fileAxis = fileAxis;
    this.#toggle = make('button', {id, className: 'axis', title: `Cut along ${letter}`}, letter);
    this.#slider = make('input', {id: `${id}-slider`, type: 'range', step: 'any', title: `Place along ${letter}`});
    this.#field = make('input', {id: `${id}-at`, type: 'number', step: 'any', title: `${letter} coordinate`});
    this.#flip = make('button', {id: `${id}-flip`, className: 'plain', title: 'Keep the other side'}, icon('flip'));
    this.#handle = make('div', {id: `${id}-handle`, className: `handle along-${name}`}, icon('drag'));
    byId('cuts').append(make('div', {className: `cut along-${name}`},
      this.#toggle, this.#slider, make('label', {}, this.#field, this.#unit), this.#flip));
    byId('handles').append(this.#handle);

    this.#toggle.onclick = () => this.#cut ? this.#set(undefined) : this.start();
    this.#slider.oninput = () => this.#moveTo(this.#rounded(this.#sign * this.#slider.valueAsNumber));
    this.#field.oninput = () => this.#field.value && this.#moveTo(this.#sign * this.#field.valueAsNumber);
    this.#flip.onclick = () => this.#set(this.#cut && {...this.#cut, isFlipped: !this.#cut.isFlipped});
    this.#handle.onpointerdown = (event) => this.#drag(event);
  }

  /** The file's axis, in the world. */
  get direction() {
    return this.#review.space.axes[this.#fileAxis];
  }

  /** Cuts through the middle of what shows. */
  start() {
    this.#moveTo(this.#rounded(centreOf(this.#box)[this.#axis]));
  }

  show() {
    const cut = this.#cut, box = this.#box, {space, unit} = this.#review;
    const [low, high] = [box.min, box.max].map((corner) => dot(corner, this.direction)).sort((a, b) => a - b);
    this.#toggle.setAttribute('aria-pressed', `${Boolean(cut)}`);
    this.#flip.disabled = !cut;
    Object.assign(this.#slider, {min: low, max: high, value: cut ? this.#sign * cut.at : (low + high) / 2});
    // The world's coordinates are the file's only while the parts are where the file has them.
    this.#field.hidden = this.#unit.hidden = Boolean(space.explode) || space.isMoved;
    this.#unit.textContent = unit;
    if (document.activeElement !== this.#field) this.#field.value = cut ? `${this.#sign * cut.at}` : '';
  }

  /**
   * @param {boolean} isWanted
   * @returns {SVGElement[]}
   */
  draw(isWanted) {
    const {view} = this.#review, cut = isWanted ? this.#cut : undefined;
    pin(view, this.#handle, cut ? this.#gripAt(cut.at) : null);
    if (!cut) return [];
    const [x, y] = this.#wayOnScreen(cut.at);
    this.#handle.style.setProperty('--turn', `${Math.atan2(y, x) / RADIANS}deg`);
    const corners = [[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]].map(([u, v]) => this.#pointAt(cut.at, u, v));
    return [polyline(view, corners, `plane along-${'xyz'[this.#fileAxis]}`)];
  }

  get #axis() {
    return this.direction.findIndex(Boolean);
  }

  get #sign() {
    return this.direction[this.#axis];
  }

  get #cut() {
    return readCuts(this.#review.view.options.section)[this.#axis];
  }

  get #box() {
    return this.#review.shownBox ?? {min: [-1, -1, -1], max: [1, 1, 1]};
  }

  /** A flat model still needs some length to drag through. */
  get #depth() {
    return subtract(this.#box.max, this.#box.min)[this.#axis] || sizeOf(this.#box);
  }

  /**
   * To a round number, with 100 to 1,000 of them across the model.
   * @param {number} at
   */
  #rounded(at) {
    const step = 10 ** Math.floor(Math.log10(this.#depth / 100));
    return Number((Math.round(at / step) * step).toPrecision(14));
  }

  /**
   * A new section takes away the side that is nearer the eye.
   * @param {number} at
   */
  #moveTo(at) {
    this.#set({at, isFlipped: this.#cut?.isFlipped ?? (this.#review.view.lens?.back[this.#axis] ?? 0) < -1e-9});
  }

  /** @param {Cut | undefined} cut */
  #set(cut) {
    const cuts = readCuts(this.#review.view.options.section);
    cuts[this.#axis] = cut;
    this.#review.set({section: writeCuts(cuts)});
  }

  /**
   * A point of the plane, by shares of its two sides.
   * @param {number} at
   * @param {number} u
   * @param {number} v
   */
  #pointAt(at, u, v) {
    const {min, max} = this.#box, axis = this.#axis, overhang = OVERHANG * sizeOf(this.#box);
    return min.map((low, i) =>
      i === axis ? at : low - overhang + (max[i] - low + 2 * overhang) * (i === (axis + 1) % 3 ? u : v));
  }

  /**
   * Each plane has its handle on another side of the model, so that the three don't cover one another.
   * @param {number} at
   */
  #gripAt(at) {
    return this.#pointAt(at, 1, 0.5);
  }

  /**
   * The pixels by which the handle moves for one unit.
   * @param {number} at
   */
  #wayOnScreen(at) {
    const step = this.#depth / 1000, slowest = SHORTEST_DRAG_PIXELS / this.#depth;
    const [from, to] = [at, at + step].map((place) => this.#review.view.project(this.#gripAt(place))?.slice(0, 2));
    const way = from && to ? scale(subtract(to, from), 1 / step) : [0, 0];
    return length(way) < slowest / 100 ? [0, slowest] : scale(way, Math.max(slowest / length(way), 1));
  }

  /** @param {PointerEvent} start */
  #drag(start) {
    let last = [start.clientX, start.clientY], at = this.#cut?.at ?? 0;
    this.#handle.setPointerCapture(start.pointerId);
    this.#handle.onlostpointercapture = () => {
      this.#handle.onpointermove = null;
    };
    this.#handle.onpointermove = ({clientX, clientY}) => {
      const way = this.#wayOnScreen(at), {min, max} = this.#box, before = at;
      at = clamp(at + dot(subtract([clientX, clientY], last), way) / dot(way, way), min[this.#axis], max[this.#axis]);
      // Past an end of the model, the pointer must come back to the handle before that moves again.
      last = add(last, scale(way, at - before));
      this.#moveTo(this.#rounded(at));
    };
  }
}

/**
 * @param {import('./review.js').Review} review
 * @param {import('./tools.js').Tools} tools
 */
export function wireSections(review, tools) {
  const {view} = review, sections = [0, 1, 2].map((axis) => new Section(review, axis));
  const isOpen = () => tools.current === 'section';
  const draw = () => byId('planes').replaceChildren(...sections.flatMap((section) => section.draw(isOpen())));

  listen(view, 'camerachange', draw);
  listen(review, 'change', () => {
    for (const section of sections) section.show();
    tools.markInUse('section', view.options.section);
    draw();
  });
  listen(tools, 'change', () => {
    /** @param {Section} section */
    const facing = (section) => Math.abs(dot(section.direction, view.lens?.back ?? [0, 0, 1]));
    if (isOpen() && !view.options.section) sections.reduce((a, b) => facing(b) > facing(a) ? b : a).start();
    draw();
  });
  byId('clear-sections').onclick = () => {
    review.set({section: undefined});
    tools.open(null);
  };
}
