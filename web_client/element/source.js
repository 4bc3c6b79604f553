import {getJson, render, request, serverUrl, withQuery, withUnsigned} from '../shared/api.js';
import {fitForOrbit, isSeeThrough, onePicture, sceneOfAsset} from '../shared/scenes.js';
import {termsOf} from './terms.js';

// An option overrides the scene, so these must move into it, or the view could never change.
const CAMERA_OPTIONS = ['view', 'azimuth', 'elevation', 'fit', 'margin', 'zoom', 'fov', 'projection'];
const SIZE_OPTIONS = ['size', 'width', 'height'];
const STILL_OPTIONS = ['format', 'quality'];

/**
 * @typedef {object} Source
 * @property {string} subject equal for two sources that show the same model
 * @property {string} outlook equal for two sources that ask for the same camera
 * @property {Scene} [scene] unless the stream has its own
 * @property {URL} [streamUrl] unless it is a still for good
 * @property {(size: Size, backdrop: string) => Promise<Blob>} still
 */

/** @param {URL} url */
const getBlob = async (url) => (await request(url)).blob();

/**
 * What an element's `src` names: an asset, with any picture options, or else a scene's JSON.
 * @param {string} src
 * @returns {Promise<Source>}
 */
export async function readSource(src) {
  const url = new URL(src, document.baseURI);
  const [, root, id, ending] = url.href.match(/^([^?#]*\/)v1\/assets\/(\w+)(\/render|\/stream)?(?:[?#]|$)/) ?? [];
  if (!id) return sceneSource(url);
  const names = {subject: id, outlook: `${[...CAMERA_OPTIONS, 'camera'].map((name) => url.searchParams.get(name))}`};
  const isSigned = url.searchParams.has('signature');
  if (!isSigned) for (const name of SIZE_OPTIONS) url.searchParams.delete(name);
  const stillUrl = new URL(`v1/assets/${id}/render${url.search}`, root);
  if (isSigned && ending !== '/stream') return {...names, still: () => getBlob(stillUrl)};

  /** @type {Record<string, string>} */
  const fit = url.searchParams.has('fit') ? {} : {fit: 'orbit'};
  if (ending === '/stream') {
    /** @type {Source['still']} */
    const still = (size) => getBlob(withUnsigned(stillUrl, {...termsOf(url).capped(size), ...fit}));
    return {...names, streamUrl: withUnsigned(url, fit), still};
  }

  /** @type {Scene} */
  const scene = {...sceneOfAsset(id), camera: {}};
  const streamUrl = new URL('v1/stream', root);
  for (const [name, value] of url.searchParams) {
    if (CAMERA_OPTIONS.includes(name)) scene.camera[name] = jsonOf(value);
    else if (name === 'background') scene.background = value.replace(/^(?=[\da-f]+$)/i, '#');
    else if (!STILL_OPTIONS.includes(name)) streamUrl.searchParams.set(name, value);
  }
  /** @type {Source['still']} */
  const still = (size, background) =>
    getBlob(withQuery(stillUrl, {...isSeeThrough(scene.background) && {background}, ...fit, ...size}));
  return {...names, scene, streamUrl, still};
}

/**
 * A query's value as a scene would have it: a number, a list of them, or else text.
 * @param {string} text
 */
function jsonOf(text) {
  const numbers = text.split(',').map(Number);
  return numbers.some(Number.isNaN) ? text : numbers.length > 1 ? numbers : numbers[0];
}

/**
 * @param {URL} url
 * @returns {Promise<Source>}
 */
async function sceneSource(url) {
  const scene = onePicture(await getJson(url));
  /** @type {Source['still']} */
  const still = (size, backdrop) => render(withQuery(serverUrl('v1/render'), size), {
    ...scene, camera: fitForOrbit(scene.camera ?? {}), ...isSeeThrough(scene.background) && {background: backdrop},
  });
  const outlook = JSON.stringify(scene?.camera ?? {});
  return {subject: url.href, outlook, scene, streamUrl: serverUrl('v1/stream'), still};
}
