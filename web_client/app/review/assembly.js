// A model's parts. They are numbered depth first from 1, so a part and all under it are one run of numbers.

/**
 * The numbers in an option such as `hide`.
 * @type {(list: unknown) => number[]}
 */
export const numbersIn = (list) => `${list ?? ''}`.split(',').map(Number).filter(Boolean);

/**
 * Without case or accents.
 * @param {string} text
 */
const folded = (text) => text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();

/**
 * @typedef {Part & {depth: number, last: number, children: number[], hasMesh: boolean, searchText: string}} Member
 * @typedef {Uint8Array} Marks 1 or 0 for each part's number. Place 0 stands for the model.
 */

export class Assembly {
  /** @param {Part[]} parts */
  constructor(parts) {
    const model = /** @type {Part} */ ({part: 0, name: ''});
    /** @type {Member[]} */
    this.parts = [model, ...parts].map((part) => (
      {...part, depth: -1, last: part.part, children: [], hasMesh: Boolean(part.explode), searchText: folded(part.name)}
    ));
    for (const member of this.parts.slice(1)) {
      const parent = this.parts[member.parent ?? 0];
      member.depth = parent.depth + 1;
      parent.children.push(member.part);
    }
    for (const member of [...this.parts].reverse()) {
      if (member.children.length) member.last = this.parts[member.children[member.children.length - 1]].last;
    }
    /** Those that hold meshes of their own, unlike mere groups. */
    this.bodies = this.parts.filter(({hasMesh}) => hasMesh);
  }

  /**
   * The parts above one, nearest first.
   * @param {number} part
   */
  ancestorsOf(part) {
    const found = [];
    for (let above = this.parts[part]?.parent; above; above = this.parts[above].parent) found.push(above);
    return found;
  }

  /**
   * Sets the marks of these parts and of all under them.
   * @param {number[]} numbers
   * @param {Marks} marks
   */
  mark(numbers, marks = new Uint8Array(this.parts.length), value = 1) {
    for (const part of numbers) marks.fill(value, part, (this.parts[part]?.last ?? 0) + 1);
    return marks;
  }

  /**
   * The parts whose own meshes the options leave in the picture.
   * @param {StreamOptions} options
   */
  shownBy({hide, only}) {
    const kept = numbersIn(only);
    return this.mark(numbersIn(hide), this.mark(kept.length ? kept : [0]), 0);
  }

  /**
   * The parts that are, or hold, a marked body.
   * @param {Marks} marks
   */
  holdersOf(marks) {
    return this.#withAncestors(({part, hasMesh}) => hasMesh && marks[part] === 1);
  }

  /**
   * The shorter way to say which parts show, since a link and a guest's message have little room.
   * @param {Marks} shown only the marks of bodies count
   * @returns {StreamOptions}
   */
  optionsFor(shown) {
    const hasShown = this.holdersOf(shown);
    const hasHidden = this.#withAncestors(({part, hasMesh}) => hasMesh && !shown[part]);
    /** @type {(test: (member: Member) => unknown, above: number) => number[]} */
    const topmost = (test, above) =>
      this.parts[above].children.flatMap((part) => test(this.parts[part]) ? part : topmost(test, part));
    /** @param {number} above */
    const hiddenUnder = (above) => topmost(({part}) => hasHidden[part] && !hasShown[part], above);

    const hide = hiddenUnder(0);
    const only = topmost(({part, hasMesh}) => hasShown[part] && (hasMesh ? shown[part] : !hasHidden[part]), 0);
    const hideInOnly = only.flatMap(hiddenUnder);
    // `hide` can't take away a body and leave what is under it.
    const needsOnly = this.bodies.some(({part}) => !shown[part] && hasShown[part]);
    return needsOnly || only.length && only.length + hideInOnly.length < hide.length
      ? {only: only.join(), hide: hideInOnly.join() || undefined} : {only: undefined, hide: hide.join() || undefined};
  }

  /**
   * The parts whose names hold every word, and marks for them and the groups that they are in.
   * @param {string} text
   */
  search(text) {
    const words = folded(text).split(/\s+/);
    /** @param {Member} member */
    const matches = ({part, searchText}) => part > 0 && words.every((word) => searchText.includes(word));
    return {found: this.parts.filter(matches).map(({part}) => part), listed: this.#withAncestors(matches)};
  }

  /** @param {(member: Member) => boolean} test */
  #withAncestors(test) {
    const marks = new Uint8Array(this.parts.length);
    for (let part = this.parts.length - 1; part > 0; part--) {
      if (marks[part] || test(this.parts[part])) marks[part] = marks[this.parts[part].parent ?? 0] = 1;
    }
    return marks;
  }
}
