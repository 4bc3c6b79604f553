import {STANDARD_VIEWS} from '../element/controls.js';
import {byId, dialogById, fieldById, listen} from '../shared/dom.js';
import {report} from './notices.js';
import {capitalised} from './words.js';

// A browser leaves full screen or pointer lock on Esc by itself, and some then hand the page the same key press.
const SAME_ESCAPE_MS = 150;

/**
 * Wires the buttons round the picture.
 * @param {import('../farframe-view.js').FarframeView} view
 * @param {() => void} goBack
 * @param {() => boolean} dismiss ends what a tool or the selection has under way, and says whether there was any
 * @returns {Record<string, KeyAction>} their keys
 */
export function wireToolbar(view, goBack, dismiss) {
  const {controls} = view;
  let releasedAt = -Infinity;

  function toggleFullScreen() {
    if (document.fullscreenElement) document.exitFullscreen().catch(report);
    else document.documentElement.requestFullscreen().catch(report);
  }

  function toggleFirstPerson() {
    view.focus();
    controls.setFirstPerson(!controls.isFirstPerson);
  }

  function escape() {
    if (controls.isFirstPerson) toggleFirstPerson();
    else if (performance.now() - releasedAt < SAME_ESCAPE_MS) return;
    else if (document.fullscreenElement) toggleFullScreen();
    else if (!dismiss()) goBack();
  }

  const showKeys = () => dialogById('keys').showModal();
  const menu = fieldById('standard-view');
  menu.append(...Object.keys(STANDARD_VIEWS).map((name) => new Option(capitalised(name), name)));
  menu.onchange = () => {
    controls.fit(menu.value);
    menu.value = '';
    view.focus();
  };
  byId('back').onclick = goBack;
  byId('fit').onclick = () => controls.fit();
  byId('orthographic').onclick = () => controls.toggleProjection();
  byId('first-person').onclick = toggleFirstPerson;
  byId('show-keys').onclick = showKeys;
  byId('full-screen').onclick = toggleFullScreen;
  byId('full-screen').hidden = !document.fullscreenEnabled;

  listen(view, 'modechange loaded', () => {
    byId('orthographic').setAttribute('aria-pressed', `${controls.isOrthographic}`);
    byId('first-person').setAttribute('aria-pressed', `${controls.isFirstPerson}`);
  });
  listen(document, 'fullscreenchange', () => {
    if (!document.fullscreenElement) releasedAt = performance.now();
  });
  listen(document, 'pointerlockchange', () => {
    if (!document.pointerLockElement) releasedAt = performance.now();
    byId('crosshair').hidden = !document.pointerLockElement;
  });

  return {
    'escape': {press: escape}, 'v': {press: toggleFirstPerson}, 'x': {press: toggleFullScreen}, '?': {press: showKeys},
  };
}
