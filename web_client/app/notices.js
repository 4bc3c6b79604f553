import {Refusal, serverUrl} from '../shared/api.js';
import {byId, make} from '../shared/dom.js';
import {IS_GUEST_PAGE} from './link.js';

const CONFIRMATION_MS = 2500;

/**
 * A notice takes the place of the last of its kind.
 * @param {'done' | 'warning' | 'error'} kind
 * @param {string} headline
 * @param {string[]} details
 */
export function notify(kind, headline, details = []) {
  const close = make('button', {className: 'plain', ariaLabel: 'Dismiss'}, '×');
  const words = make('div', {}, make('b', {}, headline), ...details.map((detail) => make('p', {}, detail)));
  const notice = make('div', {className: `notice ${kind}`}, words, close);
  close.onclick = () => notice.remove();
  dismiss(kind);
  byId('notices').append(notice);
  if (kind === 'done') setTimeout(() => notice.remove(), CONFIRMATION_MS);
}

/** @param {unknown} error */
export function report(error) {
  const {code, headline, message, pointer} = Refusal.from(error);
  if (code === 'unauthorized' && !IS_GUEST_PAGE) location.replace(serverUrl(`sign-in/${location.hash}`));
  else notify('error', headline, [pointer ? `${message} (at ${pointer})` : message]);
}

/** @param {string} kind */
export const dismiss = (kind) => byId('notices').querySelector(`.${kind}`)?.remove();

export const clearNotices = () => byId('notices').replaceChildren();
