import {request} from '../shared/api.js';
import {byId, listen} from '../shared/dom.js';
import {Editor} from './editor.js';
import '../farframe-view.js';
import {difference, patched} from '../shared/json-patch.js';
import {watchKeys} from '../element/keys.js';
import {linkTo} from './link.js';
import {dismiss, notify, report} from './notices.js';
import {Panel} from './panel.js';
import {Meter, showFacts} from './readouts.js';
import {Selection} from './selection.js';
import {wireSettings} from './settings.js';
import {wireSharing} from './share.js';
import {assetUrl} from './subjects.js';
import {wireToolbar} from './toolbar.js';

// Safari refuses a page that rewrites its address more often than this.
const REMEMBER_AFTER_MS = 400;

/** @type {Record<string, string>} */
const STATUS = {moving: 'Live', ready: 'Live', reconnecting: 'Reconnecting', failed: 'Stopped'};

/** The page that shows one subject live. */
export class Stage {
  #view = /** @type {import('../farframe-view.js').FarframeView} */ (byId('view'));
  #editor = new Editor(this.#view);
  #panel = new Panel(() => this.#editor.refresh());
  #selection = new Selection(this.#view);
  #meter = new Meter();
  #showSettings = wireSettings(this.#view);
  /** @type {Subject | null} */
  #subject = null;
  /**
   * Each warning is shown once.
   * @type {Set<string>}
   */
  #warned = new Set();
  #rememberTimer = 0;

  /** @param {() => void} goBack */
  constructor(goBack) {
    const view = this.#view;
    wireSharing(view, () => this.#link());
    watchKeys(document.documentElement, {
      ...view.controls.keys, ...this.#selection.keys, ...wireToolbar(view, goBack),
      i: {press: () => this.#panel.toggle()},
    }, () => Boolean(this.#subject));

    listen(view, 'statechange', () => this.#showState());
    listen(view, 'frame', (frame) => this.#meter.add(frame));
    listen(view, 'loaded frame', ({warnings}) => this.#warn(warnings ?? []));
    listen(view, 'frame', ({frame}) => frame === 1 && dismiss('error'));
    listen(view, 'problem', (refusal) => {
      if (view.state === 'failed' && refusal.pointer !== undefined) this.#panel.showTab('source');
      if (!this.#editor.pointAt(refusal)) report(refusal);
    });
    byId('retry').onclick = () => {
      this.#editor.clearFault();
      view.open(view.scene, view.camera ?? undefined);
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
  open(subject, {camera, edits = [], wireframe = false}) {
    const scene = patched(subject.scene, edits);
    this.close();
    this.#subject = subject;
    byId('stage').hidden = false;
    byId('delete').hidden = !subject.facts;
    byId('title').textContent = subject.title;
    document.title = `${subject.title} · Farframe`;
    this.#view.wireframe = wireframe;
    this.#view.open(scene, camera);
    this.#view.focus();
    this.#showSettings(subject);
    this.#editor.refresh();
  }

  close() {
    this.#subject = null;
    this.#view.close();
    this.#selection.select(null);
    this.#editor.reset();
    this.#meter.reset();
    this.#warned.clear();
    byId('stage').hidden = true;
  }

  #link() {
    const {scene, camera, wireframe} = this.#view;
    const edits = difference(this.#subject?.scene, scene);
    return linkTo(this.#subject?.address ?? {}, {camera: camera ?? undefined, edits, wireframe});
  }

  #showState() {
    const {state, scene, session} = this.#view;
    const status = byId('status');
    status.textContent = STATUS[state] ?? 'Connecting';
    status.className = status.textContent.toLowerCase();
    byId('waiting').hidden = !state.endsWith('connecting');
    byId('failure').hidden = state !== 'failed';
    if (this.#subject) showFacts(this.#subject, scene, session?.bounds ?? null);
    clearTimeout(this.#rememberTimer);
    if (state !== 'ready') return;
    const address = location.href;
    this.#rememberTimer = setTimeout(() => address === location.href && this.#remember(), REMEMBER_AFTER_MS);
  }

  /** Keeps the view in the address, so that a reload comes back to it. */
  #remember() {
    try {
      history.replaceState(null, '', this.#link());
    } catch {
      // Too large for a link. Copying one says so.
    }
  }

  /** @param {Problem[]} warnings */
  #warn(warnings) {
    const fresh = warnings.map(({detail}) => detail).filter((detail) => !this.#warned.has(detail));
    for (const detail of fresh) this.#warned.add(detail);
    if (fresh.length) notify('warning', 'Drawn with warnings', fresh);
  }
}
