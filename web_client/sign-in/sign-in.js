// After its #, this page's address has a link's ticket, or "out", or else the view to go back to.
import {Refusal, SESSION_KEY, request, serverUrl} from '../shared/api.js';
import {byId, fieldById} from '../shared/dom.js';

const sessionUrl = serverUrl('v1/session');

/** @param {string} secret the token, or a ticket */
async function signIn(secret) {
  // A header can't hold anything else, and no token does.
  if (!/^[!-~]+$/.test(secret)) throw new Refusal({code: 'unauthorized', detail: ''});
  const reply = await request(sessionUrl, {method: 'POST', headers: {Authorization: `Bearer ${secret}`}});
  const {session} = await reply.json();
  try {
    if (session) localStorage.setItem(SESSION_KEY, session);
    await request(serverUrl('v1/info'));
  } catch {
    throw new Error('The browser did not keep the session. Allow cookies for this site, then try again.');
  }
  location.replace(serverUrl(`./${location.hash}`));
}

function ask(fault = '') {
  byId('sign-in').hidden = false;
  byId('fault').textContent = fault;
  fieldById('token').select();
}

/** @type {(ifRefused: string) => (error: unknown) => void} */
const askAgain = (ifRefused) => (error) => {
  const {code, message} = Refusal.from(error);
  ask(code === 'unauthorized' ? ifRefused : message);
};

async function followAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const ticket = fields.get('ticket');
  if (ticket !== null || fields.has('out')) history.replaceState(null, '', location.pathname);
  if (ticket !== null) {
    await signIn(ticket).catch(askAgain('That link has expired, or is for another server.'));
    return;
  }
  if (fields.has('out')) {
    // Without its id the cookie opens nothing, even if the server can't be told.
    await request(sessionUrl, {method: 'DELETE'}).catch(() => {});
    localStorage.removeItem(SESSION_KEY);
  }
  ask();
}

byId('sign-in').onsubmit = (event) => {
  event.preventDefault();
  signIn(fieldById('token').value.trim()).catch(askAgain('That is not this server’s token.'));
};
addEventListener('hashchange', followAddress);
followAddress();
