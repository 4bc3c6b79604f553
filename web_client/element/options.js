/**
 * An option's value as a query has it, or null if it is unset.
 * @param {OptionValue} value
 */
const textOf = (value) => `${value ?? ''}` || null;

/** What a stream's server has been told of the options, and what it has yet to answer for. */
export class SentOptions {
  /** @type {Record<string, string | null>} */
  #texts = {};
  /**
   * By `seq`, the values that each message in flight sets, and those that it replaces.
   * @type {Map<number, {after: StreamOptions, before: StreamOptions}>}
   */
  #inFlight = new Map();
  /** @type {StreamOptions} */
  #values = {};

  get countInFlight() {
    return this.#inFlight.size;
  }

  /**
   * The `options` of the message that would bring the server up to date, or null if it is.
   * @param {StreamOptions} wanted
   */
  changesTo(wanted) {
    const names = Object.keys({...this.#texts, ...wanted}).filter(
      (name) => textOf(wanted[name]) !== (this.#texts[name] ?? null));
    return names.length ? Object.fromEntries(names.map((name) => [name, textOf(wanted[name])])) : null;
  }

  /**
   * @param {number} seq
   * @param {StreamOptions} wanted
   */
  note(seq, wanted) {
    const changes = this.changesTo(wanted) ?? {};
    const before = Object.fromEntries(Object.keys(changes).map((name) => [name, this.#values[name]]));
    this.#inFlight.set(seq, {after: changes, before});
    Object.assign(this.#texts, changes);
    this.#values = {...wanted};
  }

  /** @param {number} shownSeq */
  settle(shownSeq) {
    for (const seq of this.#inFlight.keys()) {
      if (seq <= shownSeq) this.#inFlight.delete(seq);
    }
  }

  /**
   * Takes back a refused message. What it alone asked for is no longer wanted, and what has changed since still is.
   * @param {number} seq
   * @param {StreamOptions} wanted
   * @returns {StreamOptions} `wanted` itself, if that message set no options
   */
  undo(seq, wanted) {
    const refused = this.#inFlight.get(seq);
    if (!refused) return wanted;
    this.#inFlight.delete(seq);
    const kept = {...wanted};
    for (const [name, value] of Object.entries(refused.before)) {
      const next = [...this.#inFlight].find(([later, {before}]) => later > seq && name in before);
      if (next) {
        next[1].before[name] = value;
        continue;
      }
      this.#texts[name] = textOf(this.#values[name] = value);
      if (textOf(kept[name]) !== refused.after[name]) continue;
      if (value === undefined) delete kept[name];
      else kept[name] = value;
    }
    return kept;
  }
}
