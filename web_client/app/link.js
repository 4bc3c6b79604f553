// A link keeps everything after its #, so edits never reach a server's log or its limit on headers.
import {Refusal} from '../shared/api.js';
import {inBytes} from './words.js';

// Browsers stop at two megabytes, and messaging programs far sooner.
const LONGEST_LINK = 1024 * 1024;

/** A guest's page shows one signed link and nothing else, so other sites may put it in a frame. */
export const IS_GUEST_PAGE = location.pathname.endsWith('/guest');

/** @param {SavedView} view */
function encode(view) {
  const bytes = Array.from(new TextEncoder().encode(JSON.stringify(view)), (byte) => String.fromCharCode(byte));
  return btoa(bytes.join('')).replace(/\+/g, '-').replace(/\//g, '_').replace(/=/g, '');
}

/** @type {(text: string) => SavedView} */
function decode(text) {
  try {
    const bytes = Uint8Array.from(atob(text.replace(/-/g, '+').replace(/_/g, '/')), (char) => char.charCodeAt(0));
    return {...JSON.parse(new TextDecoder().decode(bytes))};
  } catch {
    throw new Refusal({code: 'bad_link', detail: 'This link is damaged. It may have been cut short.'});
  }
}

/**
 * The options that are set, as a query has them.
 * @param {StreamOptions} options
 */
export const textsOf = (options) => Object.fromEntries(
  Object.entries(options).map(([name, value]) => [name, `${value ?? ''}`]).filter(([, text]) => text));

/** @type {(address: Record<string, string>, view?: SavedView, page?: string) => string} */
export const linkTo = (address, view, page = location.origin + location.pathname) => {
  const fields = new URLSearchParams(view ? {...address, view: encode(view)} : address);
  const link = `${page}#${fields}`;
  if (link.length <= LONGEST_LINK) return link;
  const detail = `This view needs a link of ${inBytes(link.length)}, and one may be up to ${inBytes(LONGEST_LINK)}.`;
  throw new Refusal({code: 'too_large', detail: `${detail} Upload large meshes and textures as assets.`});
};

export function readLink() {
  const {view, ...address} = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  return {address, view: view ? decode(view) : {}};
}
