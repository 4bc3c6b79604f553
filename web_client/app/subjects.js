// What the viewer opens: an example, a stored asset, a scene that only the browser holds, or a guest's signed link.
import {Refusal, getJson, serverUrl, withQuery} from '../shared/api.js';
import {sceneOfAsset} from '../shared/scenes.js';
import {capitalised, titleOf} from './words.js';

// A link that was signed by other means may have these, and the tools must know of them.
const ARRANGING_OPTIONS = [
  'hide', 'only', 'highlight', 'explode', 'section', 'time', 'animation', 'variant', 'plate', 'layer', 'unit', 'look',
  'finish',
];

/** @param {string} id */
export const assetUrl = (id, rest = '') => serverUrl(`v1/assets/${encodeURIComponent(id)}${rest}`);

/** @type {(name: string) => Promise<Subject>} */
export const exampleSubject = async (name) => ({
  title: capitalised(name),
  address: {example: name},
  scene: await getJson(serverUrl(`v1/examples/${encodeURIComponent(name)}`)),
});

/** @type {(id: string) => Promise<Subject>} */
async function assetSubject(id) {
  /** @type {Facts} */
  const facts = await getJson(assetUrl(id));
  if (facts.format === 'json') {
    return {title: titleOf(facts), address: {asset: id}, scene: await getJson(assetUrl(id, '/content')), facts};
  }
  if (facts.kind === 'scene') {
    return {title: titleOf(facts), address: {asset: id}, stream: assetUrl(id, '/stream'), facts};
  }
  if (facts.kind !== 'model') {
    const detail = `${titleOf(facts)} is an image. A scene can use it by its id, ${id}.`;
    throw new Refusal({code: 'not_a_model', detail});
  }
  return {title: titleOf(facts), address: {asset: id}, scene: sceneOfAsset(id), facts};
}

/**
 * It starts empty, and all of it is an edit.
 * @type {(name: string) => Subject}
 */
export const looseSubject = (name) => ({title: name, address: {scene: name}, scene: {nodes: []}});

/**
 * All of the address but the asset is the signed query.
 * @type {(address: Record<string, string>) => Promise<Subject>}
 */
export async function guestSubject(address) {
  const {asset, ...query} = address;
  if (!asset || !query.signature) throw new Refusal({code: 'bad_link', detail: 'This link is not whole.'});
  const [stream, parts] = ['/stream', '/parts'].map((path) => withQuery(assetUrl(asset, path), query));
  /** @type {ModelFacts} */
  const facts = {...await getJson(parts), id: asset};
  const options = Object.fromEntries(Object.entries(query).filter(([name]) => ARRANGING_OPTIONS.includes(name)));
  return {title: titleOf(facts), address, stream, facts, guest: {parts, expires: Number(query.expires), options}};
}

/** @type {(address: Record<string, string>) => Promise<Subject | null>} */
export async function findSubject({example, asset, scene}) {
  if (example) return exampleSubject(example);
  if (asset) return assetSubject(asset);
  return scene ? looseSubject(scene) : null;
}
