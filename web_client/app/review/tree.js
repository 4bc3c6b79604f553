import {byId, fieldById, listen, make} from '../../shared/dom.js';
import {clamp} from '../../shared/vectors.js';
import {icon} from '../icons.js';
import {counted} from '../words.js';

// A model opens with as many levels as make no more rows than this.
const ROWS_AT_FIRST = 40;
const SPARE_ROWS = 6;

/** The part tree. Only the rows in sight exist, so its cost does not grow with the model. */
export class Tree {
  #review;
  #list = byId('tree');
  #search = fieldById('part-search');
  /** @type {Set<number>} */
  #opened = new Set();
  /**
   * The groups that are closed among a search's results.
   * @type {Set<number>}
   */
  #closedInSearch = new Set();
  /** @type {{found: number[], listed: Uint8Array} | null} */
  #results = null;
  /** @type {number[]} */
  #rows = [];
  /**
   * Each row's place among its listed siblings, and their count, which a screen reader can't tell from a few rows.
   * @type {Map<number, number[]>}
   */
  #places = new Map();
  /** The part that the keys work on. */
  #current = 0;

  /** @param {import('./review.js').Review} review */
  constructor(review) {
    this.#review = review;
    listen(review, 'parts', () => this.#reset());
    listen(review, 'change', () => this.#draw());
    listen(review, 'select', () => this.#reveal(review.selected.at(-1)));
    new ResizeObserver(() => this.#reveal(this.#current)).observe(this.#list);
    this.#list.onscroll = () => this.#draw();
    this.#list.onclick = (event) => this.#click(event);
    this.#list.onkeydown = (event) => this.#press(event);
    this.#search.oninput = () => this.#find();
    this.#search.onkeydown = (event) => this.#pressInSearch(event);
    byId('select-found').onclick = () => review.select(this.#results?.found ?? []);
    byId('show-all').onclick = () => review.showAll();
  }

  get #parts() {
    return this.#review.assembly.parts;
  }

  get #rowHeight() {
    return parseFloat(getComputedStyle(this.#list).getPropertyValue('--row'));
  }

  #reset() {
    this.#opened.clear();
    this.#current = 0;
    for (let level = this.#parts[0].children, count = level.length; level.length;) {
      const next = level.flatMap((part) => this.#parts[part].children);
      count += next.length;
      if (count > ROWS_AT_FIRST && level.length > 1) break;
      for (const part of level) this.#opened.add(part);
      level = next;
    }
    this.#search.value = '';
    this.#find();
  }

  #find() {
    const text = this.#search.value.trim();
    this.#results = text ? this.#review.assembly.search(text) : null;
    this.#closedInSearch.clear();
    this.#list.scrollTop = 0;
    this.#listRows();
    this.#draw();
  }

  /** @param {number} part */
  #childrenOf(part) {
    return this.#parts[part].children.filter((child) => this.#results?.listed[child] ?? true);
  }

  /** @param {number} part */
  #isOpen(part) {
    return this.#results ? !this.#closedInSearch.has(part) : this.#opened.has(part);
  }

  /**
   * @param {number[]} parts
   * @param {boolean} isOpen
   */
  #setOpen(parts, isOpen) {
    for (const part of parts) {
      if (this.#results) this.#closedInSearch[isOpen ? 'delete' : 'add'](part);
      else this.#opened[isOpen ? 'add' : 'delete'](part);
    }
    this.#listRows();
  }

  #listRows() {
    this.#places.clear();
    /** @param {number} group */
    const list = (group) => this.#childrenOf(group).forEach((part, place, siblings) => {
      this.#places.set(part, [place + 1, siblings.length]);
      if (this.#isOpen(part)) list(part);
    });
    list(0);
    this.#rows = [...this.#places.keys()];
  }

  /** @param {number | undefined} part */
  #reveal(part) {
    if (part) {
      // A part that is picked in the picture must be seen, even if the search leaves it out.
      if (this.#results && !this.#results.listed[part]) {
        this.#search.value = '';
        this.#results = null;
      }
      this.#current = part;
      this.#setOpen(this.#review.assembly.ancestorsOf(part), true);
      this.#draw();
      const top = this.#rows.indexOf(part) * this.#rowHeight;
      this.#list.scrollTop = clamp(this.#list.scrollTop, top + this.#rowHeight - this.#list.clientHeight, top);
    }
    this.#draw();
  }

  #draw() {
    const {assembly, shown, selected} = this.#review, height = this.#rowHeight, rows = byId('tree-rows');
    const hidden = assembly.bodies.filter(({part}) => !shown[part]).length, found = this.#results?.found.length;
    const all = counted(assembly.bodies.length, 'part', 'standard');
    byId('part-count').textContent = found === undefined
      ? `${all}${hidden ? `, ${hidden.toLocaleString('en')} hidden` : ''}`
      : found ? `${found.toLocaleString('en')} found` : 'No part has that name';
    byId('select-found').hidden = !found;
    byId('show-all').hidden = !hidden;

    rows.style.height = `${this.#rows.length * height}px`;
    const first = Math.max(Math.floor(this.#list.scrollTop / height) - SPARE_ROWS, 0);
    const inSight = this.#rows.slice(first, first + Math.ceil(this.#list.clientHeight / height) + 2 * SPARE_ROWS);
    const chosen = new Set(selected);
    // A row keeps its element, or a click that began on it would be lost.
    const old = new Map([...rows.children].map((row) => [row.id, /** @type {HTMLElement} */ (row)]));
    let previous = null;
    for (const [place, part] of inSight.entries()) {
      const row = old.get(`part-${part}`) ?? this.#makeRow(part);
      if (!old.delete(row.id)) rows.insertBefore(row, previous ? previous.nextSibling : rows.firstChild);
      this.#fillRow(row, part, chosen.has(part));
      row.style.top = `${(first + place) * height}px`;
      previous = row;
    }
    for (const row of old.values()) row.remove();
    this.#list.setAttribute('aria-activedescendant', inSight.includes(this.#current) ? `part-${this.#current}` : '');
  }

  /** @param {number} part */
  #makeRow(part) {
    const row = make('div', {id: `part-${part}`}, make('span', {className: 'fold'}, icon('chevron')),
      make('span', {className: 'name'}), make('span', {className: 'eye'}, icon('eye'), icon('eye-off')));
    row.setAttribute('role', 'treeitem');
    return row;
  }

  /**
   * @param {HTMLElement} row
   * @param {number} part
   * @param {boolean} isSelected
   */
  #fillRow(row, part, isSelected) {
    const {name, depth} = this.#parts[part], isShown = Boolean(this.#review.hasShown[part]);
    const [place, count] = this.#places.get(part) ?? [];
    const states = {level: depth + 1, posinset: place, setsize: count, selected: isSelected, checked: isShown};
    for (const [state, value] of Object.entries(states)) row.setAttribute(`aria-${state}`, `${value}`);
    if (this.#childrenOf(part).length) row.setAttribute('aria-expanded', `${this.#isOpen(part)}`);
    else row.removeAttribute('aria-expanded');
    row.classList.toggle('current', part === this.#current);
    row.style.setProperty('--depth', `${depth}`);
    const [, label, eye] = /** @type {HTMLElement[]} */ ([...row.children]);
    if (label.title !== name) label.textContent = label.title = name;
    eye.title = isShown ? 'Hide' : 'Show';
  }

  /** @param {MouseEvent} event */
  #click({target, detail, ctrlKey, metaKey, shiftKey}) {
    const element = /** @type {Element} */ (target), review = this.#review;
    const part = Number(element.closest('[role=treeitem]')?.id.replace('part-', ''));
    if (!part) {
      review.select([]);
    } else if (element.closest('.eye')) {
      review.setShown([part], !review.hasShown[part]);
    } else if (element.closest('[aria-expanded] .fold')) {
      this.#setOpen([part], !this.#isOpen(part));
      this.#draw();
    } else if (ctrlKey || metaKey) {
      const others = review.selected.filter((other) => other !== part);
      review.select(others.length < review.selected.length ? others : [...others, part]);
    } else if (shiftKey && this.#rows.includes(this.#current)) {
      const [from, to] = [this.#current, part].map((end) => this.#rows.indexOf(end)).sort((a, b) => a - b);
      review.select([...this.#rows.slice(from, to + 1).filter((other) => other !== part), part]);
    } else {
      review.select([part]);
      if (detail === 2) review.fitSelected();
    }
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const review = this.#review, part = this.#current, place = this.#rows.indexOf(part);
    const page = Math.floor(this.#list.clientHeight / this.#rowHeight), hasChildren = this.#childrenOf(part).length > 0;
    /** @param {number} row */
    const go = (row) => {
      const next = this.#rows[clamp(row, 0, this.#rows.length - 1)];
      review.select([...event.shiftKey ? review.selected.filter((other) => other !== next) : [], next]);
    };
    /** @type {Record<string, () => unknown>} */
    const actions = {
      'ArrowDown': () => go(place + 1),
      'ArrowUp': () => go(place - 1),
      'PageDown': () => go(place + page),
      'PageUp': () => go(place - page),
      'Home': () => go(0),
      'End': () => go(Infinity),
      'ArrowRight': () => hasChildren && (this.#isOpen(part) ? go(place + 1) : this.#setOpen([part], true)),
      'ArrowLeft': () => hasChildren && this.#isOpen(part)
        ? this.#setOpen([part], false) : go(this.#rows.indexOf(this.#parts[part].parent ?? part)),
      'Enter': () => review.fitSelected(),
      ' ': () => review.toggleHidden(),
    };
    if (!Object.hasOwn(actions, event.key) || !this.#rows.length || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
    this.#draw();
  }

  /** @param {KeyboardEvent} event */
  #pressInSearch(event) {
    if (!['Enter', 'ArrowDown', 'Escape'].includes(event.key) || event.isComposing) return;
    event.preventDefault();
    if (event.key === 'Escape') {
      this.#search.value = '';
      this.#find();
      this.#reveal(this.#current);
    } else {
      this.#review.select((this.#results?.found ?? this.#rows).slice(0, 1));
    }
    this.#list.focus();
  }
}
