import {getJson, serverUrl, sessionId, signedIn, withQuery} from '../shared/api.js';
import {byId, make} from '../shared/dom.js';
import {linkTo} from './link.js';
import {report} from './notices.js';
import {nodesOf} from '../shared/scenes.js';
import {assetUrl, exampleSubject} from './subjects.js';
import {capitalised, counted, titleOf} from './words.js';

const THUMBNAIL = {width: 480, height: 320};
const ASSETS_A_PAGE = 30;

/** @type {(href: string, picture: Element, title: string, note: Element) => Element} */
const card = (href, picture, title, note) =>
  make('a', {className: 'card', href, title}, picture, make('b', {}, title), note);

/** @param {URL} url */
function thumbnail(url) {
  const picture = make('img', {alt: '', loading: 'lazy', src: signedIn(url).href});
  picture.onerror = () => picture.replaceWith(make('canvas', {}));
  return picture;
}

/** @param {{name: string}} example */
function exampleCard({name}) {
  const note = make('span', {}, 'Scene');
  exampleSubject(name).then(({scene}) => note.append(` · ${counted(nodesOf(scene).length, 'node')}`), report);
  return card(linkTo({example: name}), thumbnail(serverUrl(`v1/examples/${name}/preview`)), capitalised(name), note);
}

/** @param {Facts} facts */
function assetCard(facts) {
  const {id, format, layers, triangles, points, lines} = facts;
  const counts = Object.entries({layer: layers, triangle: triangles, line: lines, point: points});
  const [noun, number = 0] = counts.find(([, found]) => found) ?? ['triangle'], count = counted(number, noun);
  const note = make('span', {}, `${format.toUpperCase()} · ${count}`);
  return card(linkTo({asset: id}), thumbnail(withQuery(assetUrl(id, '/render'), THUMBNAIL)), titleOf(facts), note);
}

async function listExamples() {
  if (byId('examples').hasChildNodes()) return;
  const [{examples}, info] = await Promise.all(['v1/examples', 'v1/info'].map((path) => getJson(serverUrl(path))));
  byId('examples').replaceChildren(...examples.map(exampleCard));
  byId('server-facts').textContent = `Version ${info.version}`;
}

/** @param {string} [after] */
async function listAssets(after) {
  /** @type {{assets: Facts[], next: string | null}} */
  const {assets, next} = await getJson(withQuery(serverUrl('v1/assets'), {limit: ASSETS_A_PAGE, ...after && {after}}));
  const newestFirst = assets.filter(({kind}) => kind === 'model' || kind === 'scene')
    .sort((a, b) => `${b.created}`.localeCompare(`${a.created}`));
  byId('assets')[after ? 'append' : 'replaceChildren'](...newestFirst.map(assetCard));
  byId('stored').hidden = !next && !byId('assets').hasChildNodes();
  const more = byId('more-assets');
  more.hidden = !next;
  more.onclick = () => {
    more.hidden = true;
    listAssets(next ?? '').catch(report);
  };
}

export function showLibrary() {
  document.title = 'Farframe';
  byId('library').hidden = false;
  byId('sign-out').hidden = !sessionId();
  Promise.all([listExamples(), listAssets()]).catch(report);
}
