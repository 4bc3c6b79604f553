import {request} from '../shared/api.js';
import {byId, listen} from '../shared/dom.js';
import '../farframe-view.js';
import {difference, patched} from '../shared/json-patch.js';
import {watchKeys} from '../element/keys.js';
import {copyAndSay} from './clipboard.js';
import {isDeadEnd, showDeadEnd} from './guest.js';
import {linkTo} from './link.js';
import {dismiss, notify, report} from './notices.js';
import {Panel} from './panel.js';
import {Meter, showFacts} from './readouts.js';
import {narrownessOf, reframeOnResize, reframed} from './reframing.js';
import {wireCube} from './review/cube.js';
import {wireExplode} from './review/explode.js';
import {Measuring} from './review/measuring.js';
import {wirePlayback} from './review/playback.js';
import {Review} from './review/review.js';
import {wireSections} from './review/sections.js';
import {wireSelected} from './review/selected.js';
import {Tools} from './review/tools.js';
import {Tree} from './review/tree.js';
import {Editor} from './scene/editor.js';
import {wireExport} from './scene/export.js';
import {Selection} from './scene/selection.js';
import {wireSettings} from './settings.js';
import {wireSharing} from './share.js';
import {assetUrl} from './subjects.js';
import {wireToolbar} from './toolbar.js';
import {moment} from './words.js';

// Safari refuses a page that rewrites its address more often than this.
const REMEMBER_AFTER_MS = 400;

const EMPTY_PICTURE = ['empty_scene', 'out_of_view'];

/** @type {Record<string, string>} */
const STATUS = {moving: 'Live', ready: 'Live', still: 'Resting', reconnecting: 'Reconnecting', failed: 'Stopped'};

/** There the panel and a tool's card would leave no room for the picture, so one closes the other. */
const isPhone = () => matchMedia('(max-width: 720px)').matches;

/** The page that shows one subject live. */
export class Stage {
  #view = /** @type {import('../farframe-view.js').FarframeView} */ (byId('view'));
  #review = new Review(this.#view);
  #tools = new Tools();
  #editor = new Editor(this.#view);
  #panel = new Panel((isOpen) => {
    this.#editor.refresh();
    if (isOpen && isPhone()) this.#tools.open(null);
  });
  #selection = new Selection(this.#view, wireSelected(this.#review, () => this.#nodeName));
  #measuring = new Measuring(this.#review, this.#tools, () => this.#rememberSoon());
  #meter = new Meter();
  /**
   * Each warning is shown once.
   * @type {Set<string>}
   */
  #warned = new Set();
  #rememberTimer = 0;

  /** @param {() => void} goBack */
  constructor(goBack) {
    const view = this.#view, review = this.#review;
    new Tree(review);
    wireSettings(review);
    wireCube(review);
    wireSections(review, this.#tools);
    wireExplode(review, this.#tools);
    wireSharing(review, () => this.#savedView());
    wireExport(view);
    reframeOnResize(view);
    watchKeys(document.documentElement, {
      ...view.controls.keys, ...this.#selection.keys, ...wireToolbar(view, goBack, () => this.#dismiss()),
      ...this.#reviewKeys(wirePlayback(review)),
    }, () => Boolean(this.#subject));

    listen(review, 'parts', () => this.#panel.offer({
      parts: review.assembly.bodies.length > 1, export: this.#subject?.scene, source: this.#subject?.scene,
    }));
    listen(review, 'change', () => showFacts(review));
    listen(review, 'select', () => this.#selection.select(null));
    listen(this.#tools, 'change', () => this.#tools.current && isPhone() && this.#panel.toggle(false));
    listen(view, 'statechange', () => this.#showState());
    listen(view, 'frame', (frame) => this.#meter.add(frame));
    listen(view, 'loaded frame', ({warnings}) => this.#warn(warnings ?? []));
    listen(view, 'frame', ({frame}) => frame === 1 && dismiss('error'));
    listen(view, 'problem', (refusal) => this.#explain(refusal));
    byId('copy-link').onclick = () => copyAndSay(() => this.#link(), 'Link copied');
    byId('retry').onclick = () => {
      this.#editor.clearFault();
      view.open(view.scene, view.camera ?? undefined, {url: this.#subject?.stream, options: view.options});
    };
    byId('delete').onclick = () => {
      const facts = this.#subject?.facts;
      if (!facts || !confirm(`Delete ${this.#subject?.title} from the server, for everyone?`)) return;
      request(assetUrl(facts.id), {method: 'DELETE'}).then(goBack, report);
    };
  }

  /**
   * @param {Subject} subject
   * @param {SavedView} saved
   */
  open(subject, {camera, narrowness = 1, edits = [], wireframe = false, options, measurements}) {
    const {guest, stream: url} = subject, scene = url ? undefined : patched(subject.scene, edits);
    this.close();
    byId('stage').hidden = false;
    document.body.classList.toggle('for-guest', Boolean(guest));
    byId('delete').hidden = !subject.facts;
    byId('title').textContent = subject.title;
    byId('guest-until').textContent = guest?.expires ? `Shared with you until ${moment(guest.expires)}` : '';
    document.title = `${subject.title} · Farframe`;
    this.#view.wireframe = wireframe;
    const start = {url, options: {...guest?.options, ...options}};
    this.#view.open(scene, camera && reframed(camera, narrowness, narrownessOf(this.#view)), start);
    // In another site's frame, that would scroll its page and take its keys.
    if (window === top) this.#view.focus(/** @type {FocusOptions} */ ({focusVisible: false}));
    this.#review.open(subject);
    this.#measuring.open(measurements);
    this.#editor.refresh();
  }

  close() {
    this.#view.player.pause();
    this.#view.close();
    this.#review.open(null);
    this.#tools.open(null);
    this.#selection.select(null);
    this.#editor.reset();
    this.#meter.reset();
    this.#warned.clear();
    byId('stage').hidden = true;
  }

  get #subject() {
    return this.#review.subject;
  }

  /** @returns {string} */
  get #nodeName() {
    return this.#selection.name;
  }

  /** @param {() => void} togglePlaying */
  #reviewKeys(togglePlaying) {
    const review = this.#review;
    const actions = {
      'i': () => this.#panel.toggle(),
      '/': () => this.#findPart(),
      'h': () => review.toggleHidden(),
      'shift+h': () => review.showAll(),
      'o': () => review.toggleIsolation(),
      'z': () => review.fitSelected(),
      'c': () => this.#tools.toggle('section'),
      'b': () => this.#tools.toggle('explode'),
      'm': () => this.#tools.toggle('measure'),
      'backspace': () => this.#measuring.undo(),
      'k': togglePlaying,
    };
    return Object.fromEntries(Object.entries(actions).map(([key, press]) => [key, {press}]));
  }

  #findPart() {
    if (byId('parts-tab').hidden) return;
    this.#panel.showTab('parts');
    byId('part-search').focus();
  }

  /** Esc ends one thing at a time. */
  #dismiss() {
    if (this.#measuring.cancel()) return true;
    if (this.#tools.current) {
      this.#tools.open(null);
      return true;
    }
    const hadSelection = !byId('selection').hidden;
    this.#review.select([]);
    return hadSelection;
  }

  /** @returns {SavedView} */
  #savedView() {
    const {scene, camera, wireframe} = this.#view, {measurements} = this.#measuring;
    const options = Object.fromEntries(Object.entries(this.#view.options).filter(([, value]) => value !== null));
    const edits = difference(this.#subject?.scene, scene), narrowness = narrownessOf(this.#view);
    return {camera: camera ?? undefined, narrowness, edits, wireframe, options, measurements};
  }

  #link() {
    return linkTo(this.#subject?.address ?? {}, this.#savedView());
  }

  /** @param {import('../shared/api.js').Refusal} refusal */
  #explain(refusal) {
    const hasFailed = this.#view.state === 'failed';
    // The stream says why just before it closes.
    const isOver = hasFailed || refusal.code === 'not_found' || /expired/.test(refusal.message);
    if (this.#subject?.guest && isOver && isDeadEnd(refusal)) {
      this.close();
      showDeadEnd(refusal);
      return;
    }
    if (hasFailed && refusal.pointer !== undefined && this.#subject?.scene) this.#panel.showTab('source');
    if (!this.#editor.pointAt(refusal)) report(refusal);
  }

  #showState() {
    const {state} = this.#view, status = byId('status');
    status.textContent = STATUS[state] ?? 'Connecting';
    status.className = status.textContent.toLowerCase();
    byId('waiting').hidden = !state.endsWith('connecting');
    byId('failure').hidden = state !== 'failed';
    this.#rememberSoon();
  }

  /** Keeps the view in the address, so that a reload comes back to it. */
  #rememberSoon() {
    clearTimeout(this.#rememberTimer);
    if (this.#view.state !== 'ready') return;
    const address = location.href;
    this.#rememberTimer = setTimeout(() => {
      try {
        if (address === location.href) history.replaceState(null, '', this.#link());
      } catch {
        // Too large for a link. Copying one says so.
      }
    }, REMEMBER_AFTER_MS);
  }

  /** @param {Problem[]} warnings */
  #warn(warnings) {
    const {hide, only, section} = this.#view.options;
    // Whoever hides or cuts away everything knows why the picture is empty.
    const fresh = warnings.filter(({code}) => !(EMPTY_PICTURE.includes(code) && (hide || only || section)))
      .map(({detail}) => detail).filter((detail) => !this.#warned.has(detail));
    for (const detail of fresh) this.#warned.add(detail);
    if (fresh.length) notify('warning', 'Drawn with warnings', fresh);
  }
}
