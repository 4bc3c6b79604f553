// The three things that the viewer opens: an example, a stored asset, or a scene that only the browser holds.
import {Refusal, getJson, serverUrl} from '../shared/api.js';
import {sceneOfAsset} from '../shared/scenes.js';
import {capitalised, titleOf} from './words.js';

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
  if (facts.kind !== 'model') {
    const detail = facts.kind === 'scene'
      ? `${titleOf(facts)} is a scene packed with its files, which the list shows as a still.`
      : `${titleOf(facts)} is an image. A scene can use it by its id, ${id}.`;
    throw new Refusal({code: 'not_a_model', detail});
  }
  return {title: titleOf(facts), address: {asset: id}, scene: sceneOfAsset(id), facts};
}

/**
 * It starts empty, and all of it is an edit.
 * @type {(name: string) => Subject}
 */
export const looseSubject = (name) => ({title: name, address: {scene: name}, scene: {nodes: []}});

/** @type {(address: Record<string, string>) => Promise<Subject | null>} */
export async function findSubject({example, asset, scene}) {
  if (example) return exampleSubject(example);
  if (asset) return assetSubject(asset);
  return scene ? looseSubject(scene) : null;
}
