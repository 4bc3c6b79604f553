// The Share dialog: a guest's link to this view, and the code that puts it on a page.
import {request, serverUrl, withQuery} from '../shared/api.js';
import {byId, dialogById, fieldById, make} from '../shared/dom.js';
import {difference, withValue} from '../shared/json-patch.js';
import {sceneOfAsset} from '../shared/scenes.js';
import {copy} from './clipboard.js';
import {linkTo, textsOf} from './link.js';
import {assetUrl} from './subjects.js';
import {moment} from './words.js';

const COPIED_MS = 2000;

/** @type {(url: URL, body?: string) => Promise<Json>} */
const post = async (url, body) => (await request(url, {method: 'POST', body})).json();

/**
 * The stored asset that shows what the picture does, or null if the scene must be stored first.
 * @param {import('./review/review.js').Review} review
 */
function assetShown({subject, view: {scene}}) {
  const {facts} = subject ?? {};
  if (!facts) return null;
  // The up axis goes into the signed query, and a guest sees colours whatever the pass.
  const isPlainModel = facts.kind === 'model' && difference(sceneOfAsset(facts.id), scene).every(
    ({path}) => ['/nodes/0/up', '/output', '/camera'].includes(path));
  return isPlainModel || !difference(subject?.scene, scene).length ? facts.id : null;
}

/**
 * @param {import('./review/review.js').Review} review
 * @param {SavedView} saved
 * @param {string} seconds
 */
async function makeLink(review, {camera, narrowness, options = {}, measurements}, seconds) {
  const {subject, view} = review, stored = assetShown(review);
  const isModel = stored && subject?.facts?.kind === 'model';
  const asset = stored ?? (await post(withQuery(serverUrl('v1/assets'), {name: `${subject?.title}`}),
    JSON.stringify(withValue(view.scene, ['output'], undefined)))).id;
  const up = isModel ? review.setting('up') ?? 'y' : 'auto';
  const terms = textsOf({allow: 'review', expires_in: seconds, up: up === 'auto' ? null : up});
  const {stream, expires} = await post(withQuery(assetUrl(asset, '/links'), terms));
  // The answer is a whole URL if the server knows its public one.
  const signed = serverUrl(stream.replace(/^\//, '')), page = new URL('../../../guest', signed).href;
  // A guest of a scene is not told where its model lies, and so couldn't place points that are in the model's axes.
  const kept = measurements?.filter(({spots}) => isModel || spots.every(({part}) => !part));
  const address = {asset, ...Object.fromEntries(signed.searchParams)};
  return {link: linkTo(address, {camera, narrowness, options, measurements: kept}, page), expires};
}

/** @param {string} text */
const asAttribute = (text) => text.replace(/["&<>]/g, (char) => `&#${char.charCodeAt(0)};`);

/** @type {(link: string, title: string) => string} */
const embedCode = (link, title) => `<iframe src="${asAttribute(link)}" title="${asAttribute(title)}" width="100%" ` +
  'height="560" loading="lazy" allow="fullscreen" frameborder="0"></iframe>';

/**
 * @param {import('./review/review.js').Review} review
 * @param {() => SavedView} currentView
 */
export function wireSharing(review, currentView) {
  const dialog = dialogById('share'), [expiry, link, code] = ['expiry', 'guest-link', 'embed-code'].map(fieldById);
  let attempts = 0;

  async function refresh() {
    const attempt = ++attempts;
    link.value = code.value = '';
    dialog.dataset.state = 'waiting';
    byId('share-until').textContent = 'Making a link…';
    try {
      const made = await makeLink(review, currentView(), expiry.value);
      if (attempt !== attempts) return;
      link.value = made.link;
      code.value = embedCode(made.link, `${review.subject?.title}`);
      dialog.dataset.state = 'ready';
      byId('share-until').textContent = `Works until ${moment(made.expires)}`;
      byId('share-is-local').hidden = !/^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(made.link).hostname);
    } catch (error) {
      if (attempt === attempts) fail(error);
    }
  }

  /** @param {unknown} error */
  function fail(error) {
    dialog.dataset.state = 'failed';
    byId('share-until').replaceChildren(make('span', {className: 'danger'}, /** @type {Error} */ (error).message));
  }

  byId('open-share').onclick = () => {
    review.view.player.pause();
    byId('share-stores').hidden = Boolean(assetShown(review));
    dialog.showModal();
    refresh();
  };
  expiry.onchange = refresh;
  for (const field of [link, code]) {
    const button = byId(`copy-${field.id}`);
    field.onfocus = () => field.select();
    button.onclick = () => field.value && copy(field.value).then(() => {
      button.textContent = 'Copied';
      setTimeout(() => button.replaceChildren('Copy'), COPIED_MS);
    }, fail);
  }
}
