// HTTP requests. Every failure becomes a Refusal, whose message is fit to show.

// The server is wherever this came from, as a module or within the element's bundle. That may be under a prefix.
const ROOT = new URL(import.meta.url.endsWith('/shared/api.js') ? '..' : '.', import.meta.url);

/** @param {string} path */
export const serverUrl = (path) => new URL(path, ROOT);

export const SESSION_KEY = `session ${serverUrl('.')}`;

export function sessionId() {
  try {
    return localStorage.getItem(SESSION_KEY);
  } catch {
    return null;
  }
}

/**
 * The cookie counts only beside its session's id, which no other site or port can read.
 * @param {URL} url
 */
export function signedIn(url) {
  const session = sessionId();
  const isOurs = url.href.startsWith(serverUrl('v1/').href) && !url.searchParams.has('signature');
  return session && isOurs ? withQuery(url, {session}) : url;
}

/** @type {Record<string, string>} */
const HEADLINES = {
  busy: 'The server is busy',
  empty_model: 'There is nothing to draw in that',
  forbidden: 'The server refused',
  invalid_json: 'That file has a mistake',
  invalid_model: 'That model is damaged',
  invalid_scene: 'The scene has a mistake',
  limit_exceeded: 'That is past a limit',
  not_a_model: 'That is stored, but can’t be shown live',
  not_found: 'That is not on the server',
  timeout: 'That took too long',
  too_large: 'That is too large',
  unknown_format: 'That is not a format that Farframe reads',
  unreachable: 'The server can’t be reached',
};

export class Refusal extends Error {
  /** @param {Problem} problem */
  constructor({code, detail, pointer}) {
    super(detail);
    this.code = code;
    this.pointer = pointer;
    this.headline = HEADLINES[code] ?? 'That didn’t work';
  }

  /** @param {unknown} error */
  static from(error) {
    // The element's bundle has a copy of this class, whose refusals are no instances of ours.
    if (error instanceof Error && 'headline' in error) return /** @type {Refusal} */ (error);
    return new Refusal({code: 'failed', detail: error instanceof Error ? error.message : `${error}`});
  }
}

const unreachable = () => new Refusal({code: 'unreachable', detail: 'Check the connection, then try again.'});

/** @type {(status: number, body: Json) => Refusal} */
const refusalOf = (status, body) =>
  new Refusal(body?.detail ? body : {code: 'failed', detail: `The server answered with status ${status}.`});

/**
 * @param {URL} url
 * @param {RequestInit} [init]
 */
export async function request(url, init) {
  const reply = await fetch(signedIn(url), init).catch(() => Promise.reject(unreachable()));
  if (!reply.ok) throw refusalOf(reply.status, await reply.json().catch(() => null));
  return reply;
}

/** @type {(url: URL) => Promise<Json>} */
export const getJson = async (url) => (await request(url)).json();

/** @type {(url: URL, query: Record<string, string | number>) => URL} */
export function withQuery(url, query) {
  const copy = new URL(url);
  for (const [name, value] of Object.entries(query)) copy.searchParams.set(name, `${value}`);
  return copy;
}

/**
 * Adds to the very end of a query, which is where a signed URL takes the few parameters that a visitor may choose.
 * @type {(url: URL, query: Record<string, string | number>) => URL}
 */
export function withUnsigned(url, query) {
  const copy = new URL(url);
  for (const [name, value] of Object.entries(query)) copy.searchParams.append(name, `${value}`);
  return copy;
}

/** @type {(url: URL, scene: Scene) => Promise<Blob>} */
export const render = async (url, scene) => (await request(url, {method: 'POST', body: JSON.stringify(scene)})).blob();

/**
 * Stores files as one asset. Unlike fetch, XMLHttpRequest tells how much it has sent.
 * @param {Map<string, File>} files by relative path
 * @param {string} name
 * @param {(share: number) => void} onProgress
 * @param {AbortSignal} signal
 * @returns {Promise<Facts>}
 */
export function upload(files, name, onProgress, signal) {
  const form = new FormData();
  for (const [path, file] of files) form.append('file', file, path);
  return new Promise((resolve, reject) => {
    const post = new XMLHttpRequest();
    post.open('POST', signedIn(withQuery(serverUrl('v1/assets'), {name})));
    post.responseType = 'json';
    post.upload.onprogress = ({loaded, total}) => onProgress(total ? loaded / total : 0);
    post.onload = () => post.status < 300 ? resolve(post.response) : reject(refusalOf(post.status, post.response));
    post.onerror = post.onabort = () => reject(unreachable());
    signal.onabort = () => post.abort();
    post.send(files.size > 1 ? form : [...files.values()][0]);
  });
}
