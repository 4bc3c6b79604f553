import {getJson} from '../../shared/api.js';
import {listen} from '../../shared/dom.js';
import {nodesOf} from '../../shared/scenes.js';
import {textsOf} from '../link.js';
import {report} from '../notices.js';
import {assetUrl} from '../subjects.js';
import {UNITS} from '../words.js';
import {Assembly, numbersIn} from './assembly.js';
import {Space} from './space.js';

/**
 * What every tool works on: the model's parts, the options that arrange them, and the selection. All of it reaches the
 * server as options, which a guest may send too. Events: `parts` for another model or plate, `select` and `change`.
 */
export class Review extends EventTarget {
  /** @type {Subject | null} */
  subject = null;
  /**
   * Null unless the picture holds just one model, which is a stored one.
   * @type {ModelFacts | null}
   */
  facts = null;
  assembly = new Assembly([]);
  shown = this.assembly.shownBy({});
  /** A group counts here if anything in it shows. */
  hasShown = this.shown;
  space = new Space(this.assembly, {scene: null, path: [], up: 'y', explode: 0, isPosed: false});
  /** @type {number[]} */
  selected = [];
  /** @type {{node: Json, path: Path} | null} */
  model = null;
  isLoading = false;

  #partsUrl = '';
  #showsHighlight = true;
  /** @type {Bounds | null | undefined} */
  #shownBox;

  /** @param {import('../../farframe-view.js').FarframeView} view */
  constructor(view) {
    super();
    this.view = view;
    listen(view, 'scenechange optionschange loaded problem', () => this.#update());
  }

  /** The short name of the file's unit, or nothing if that is not known. */
  get unit() {
    return this.facts && UNITS[this.setting('unit') ?? this.facts.unit] || '';
  }

  /** The box in the world round what shows. Where the parts don't tell it, it is that of the last fit. */
  get shownBox() {
    const isAllParts = nodesOf(this.view.scene).length <= 1 && !this.space.isPosed;
    this.#shownBox ??= isAllParts ? this.space.boxOf(this.assembly.bodies.filter(({part}) => this.shown[part])) : null;
    return this.#shownBox ?? this.view.session?.bounds ?? null;
  }

  /** @param {Subject | null} subject */
  open(subject) {
    this.subject = subject;
    this.#partsUrl = '?';
    this.selected = numbersIn(this.view.options.highlight);
    this.#update();
  }

  /**
   * The value that the server goes by: a node's key holds over an option, and that over the scene's key.
   * @param {string} name
   */
  setting(name) {
    return this.model?.node[name] ?? this.view.options[name] ?? this.view.scene?.[name];
  }

  /** @param {StreamOptions} changes undefined unsets an option */
  set(changes) {
    this.view.setOptions({...changes, highlight: this.#highlightFor({...this.view.options, ...changes})});
  }

  /**
   * The part that was picked, or 0 for something that is not in the model.
   * @param {Picked | null} picked
   */
  partOf(picked) {
    return this.facts && picked?.part || 0;
  }

  /** @param {number[]} parts */
  select(parts) {
    this.selected = parts.filter((part) => this.assembly.parts[part]);
    this.set({});
    this.dispatchEvent(new Event('select'));
  }

  /** @param {boolean} isWanted */
  showHighlight(isWanted) {
    this.#showsHighlight = isWanted;
    if (this.subject) this.set({});
  }

  /**
   * @param {number[]} parts
   * @param {boolean} isShown
   */
  setShown(parts, isShown) {
    const {assembly} = this;
    if (parts.length) this.set(assembly.optionsFor(assembly.mark(parts, this.shown.slice(), Number(isShown))));
  }

  showAll() {
    this.set({hide: undefined, only: undefined});
  }

  /** Whether the selection, and nothing else, is in the picture. */
  get isIsolated() {
    const marks = this.assembly.mark(this.selected);
    return this.assembly.bodies.every(({part}) => marks[part] === this.shown[part]);
  }

  toggleIsolation() {
    if (!this.selected.length) return;
    if (this.isIsolated) this.showAll();
    else this.set(this.assembly.optionsFor(this.assembly.mark(this.selected)));
    this.view.controls.fit();
  }

  get isSelectionHidden() {
    return !this.selected.some((part) => this.hasShown[part]);
  }

  toggleHidden() {
    this.setShown(this.selected, this.isSelectionHidden);
  }

  fitSelected() {
    if (this.selected.length) this.view.fitTo(this.selected);
  }

  /**
   * A tint sets a part apart from others, so there is none where nothing else shows.
   * @param {StreamOptions} options
   */
  #highlightFor(options) {
    if (this.isLoading) return options.highlight;
    const shown = this.assembly.shownBy(options), marks = this.assembly.mark(this.selected);
    const hasOthers = this.assembly.bodies.some(({part}) => shown[part] && !marks[part]);
    return this.#showsHighlight && hasOthers && this.selected.join() || undefined;
  }

  #findModel() {
    const {facts, guest, address} = this.subject ?? {};
    if (guest) return facts?.kind === 'model' ? {node: {model: facts.id, up: address?.up ?? 'auto'}, path: []} : null;
    const models = nodesOf(this.view.scene).filter(({node}) => node.model);
    return models.length === 1 && /^[\da-f]{64}$/.test(models[0].node.model) ? models[0] : null;
  }

  #update() {
    this.model = this.#findModel();
    const url = this.#findPartsUrl(), isNew = `${url}` !== this.#partsUrl;
    if (isNew) this.#load(url);
    this.#derive();
    if (isNew) this.dispatchEvent(new Event('parts'));
    this.dispatchEvent(new Event('change'));
  }

  #findPartsUrl() {
    if (!this.model) return null;
    const url = new URL(this.subject?.guest?.parts ?? assetUrl(this.model.node.model, '/parts'));
    const choices = textsOf({plate: this.setting('plate'), entry: this.setting('entry')});
    // What a guest adds to a signed query must follow it.
    for (const [name, value] of Object.entries(choices)) url.searchParams.append(name, value);
    return url;
  }

  /**
   * Until the parts come, the asset's facts serve.
   * @param {URL | null} url
   */
  async #load(url) {
    const {facts, guest} = this.subject ?? {};
    const isAtHand = guest && `${url}` === `${guest.parts}`;
    this.#partsUrl = `${url}`;
    this.facts = url && facts?.id === this.model?.node.model && facts || null;
    this.assembly = new Assembly(isAtHand && facts?.parts || []);
    this.isLoading = Boolean(url && !isAtHand);
    if (!url || isAtHand) return;
    const answer = await getJson(url).catch((error) => {
      // For a model that is missing, the stream has the better message.
      if (error.code !== 'not_found' && `${url}` === this.#partsUrl) report(error);
    });
    if (`${url}` !== this.#partsUrl) return;
    this.isLoading = false;
    this.facts = answer ? {...this.facts, ...answer, id: this.model?.node.model} : this.facts;
    this.assembly = new Assembly(answer?.parts ?? []);
    this.#derive();
    this.dispatchEvent(new Event('parts'));
    this.select(this.selected);
  }

  #derive() {
    const up = this.setting('up') ?? 'y';
    this.#shownBox = null;
    this.shown = this.assembly.shownBy({hide: this.setting('hide'), only: this.setting('only')});
    this.hasShown = this.assembly.holdersOf(this.shown);
    this.space = new Space(this.assembly, {
      scene: this.view.scene,
      path: this.model?.path ?? [],
      up: !this.facts ? 'y' : up === 'auto' ? this.facts.up ?? 'y' : `${up}`,
      explode: Number(this.setting('explode')) || 0,
      isPosed: this.setting('time') !== undefined,
    });
  }
}
