import {getJson, render, request, serverUrl, withQuery} from '../shared/api.js';
import {fitForOrbit, isSeeThrough, onePicture, sceneOfAsset} from '../shared/scenes.js';

// An option overrides the scene, so these must move into it, or the view could never change.
const CAMERA_OPTIONS = ['view', 'azimuth', 'elevation', 'fit', 'margin', 'zoom', 'fov', 'projection'];
const PICTURE_OPTIONS = ['size', 'width', 'height', 'format', 'quality'];

/**
 * What an element's `src` names: an asset, with any picture options, or else a scene's JSON.
 * @param {string} src
 */
export async function readSource(src) {
  const url = new URL(src, document.baseURI);
  const [, root, id, ending] = url.href.match(/^([^?#]*\/)v1\/assets\/(\w+)(\/render|\/stream)?(?:[?#]|$)/) ?? [];
  if (!id) {
    const scene = onePicture(await getJson(url));
    /** @type {(size: Size, backdrop: string) => Promise<Blob>} */
    const still = (size, backdrop) => render(withQuery(serverUrl('v1/render'), size), {
      ...scene, camera: fitForOrbit(scene.camera ?? {}), ...isSeeThrough(scene.background) && {background: backdrop},
    });
    return {scene, streamUrl: serverUrl('v1/stream'), still};
  }

  if (url.searchParams.has('signature')) {
    const still = async () => (await request(new URL(`v1/assets/${id}/render${url.search}`, root))).blob();
    return {streamUrl: ending === '/stream' ? url : null, still};
  }

  for (const name of PICTURE_OPTIONS) url.searchParams.delete(name);
  const options = fitForOrbit(Object.fromEntries(url.searchParams));
  /** @type {Scene} */
  const scene = {...sceneOfAsset(id), camera: {}};
  const streamUrl = new URL('v1/stream', root);
  for (const [name, value] of url.searchParams) {
    if (CAMERA_OPTIONS.includes(name)) scene.camera[name] = Number.isNaN(Number(value)) ? value : Number(value);
    else if (name === 'background') scene.background = value.replace(/^(?=[\da-f]+$)/i, '#');
    else streamUrl.searchParams.set(name, value);
  }
  /** @type {(size: Size, backdrop: string) => Promise<Blob>} */
  const still = async (size, background) =>
    (await request(withQuery(new URL(`v1/assets/${id}/render`, root), {background, ...options, ...size}))).blob();
  return {scene, streamUrl, still};
}
