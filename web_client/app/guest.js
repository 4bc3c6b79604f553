// What a guest sees in place of a model: a wait, or why the link leads nowhere.
import {Refusal} from '../shared/api.js';
import {byId} from '../shared/dom.js';
import {moment} from './words.js';

const ASK_AGAIN = 'Ask whoever sent it for a new one.';

/** @type {(headline: string, words: string, kind: string) => void} */
function show(headline, words, kind) {
  document.title = `${headline} · Farframe`;
  byId('doorstep-headline').textContent = headline;
  byId('doorstep-words').textContent = words;
  byId('doorstep').className = kind;
  byId('doorstep').hidden = false;
  byId('reload').onclick = () => location.reload();
}

export const showWait = () => show('Opening the model', '', 'waiting');

/**
 * Whether trying again is of no use.
 * @param {unknown} error
 */
export const isDeadEnd = (error) =>
  ['forbidden', 'unauthorized', 'not_found', 'bad_link'].includes(Refusal.from(error).code);

/** @param {unknown} error */
export function showDeadEnd(error) {
  const {code, headline, message} = Refusal.from(error);
  const end = moment(Number(new URLSearchParams(location.hash.slice(1)).get('expires')));
  if (!isDeadEnd(error)) show(headline, message, 'passing');
  else if (code === 'not_found') show('This model is no longer shared', 'Its owner has taken it off the server.', '');
  else if (/expired/.test(message)) show('This link has expired', `It worked until ${end}. ${ASK_AGAIN}`, '');
  else show('This link doesn’t work', `It may have been cut short, or withdrawn. ${ASK_AGAIN}`, '');
}
