// Changes to a whole scene. The user may have written anything in one, and it is for the server to say what is wrong.
import {isNested, valueAt, withValue} from './json-patch.js';

/** @param {string} id */
export const sceneOfAsset = (id) => ({nodes: [{model: id, up: 'auto'}]});

/** @param {Json} list */
const itemsOf = (list) => Array.isArray(list) ? list : [];

/**
 * Each node with its path, parents first.
 * @type {(scene: Scene) => {node: Json, path: Path}[]}
 */
export function nodesOf(scene) {
  /** @type {(nodes: Json, above: Path) => {node: Json, path: Path}[]} */
  const walk = (nodes, above) => itemsOf(nodes).flatMap((node, i) => isNested(node)
    ? [{node, path: [...above, i]}, ...walk(node.children, [...above, i, 'children'])] : []);
  return walk(scene?.nodes, ['nodes']);
}

/**
 * Without what would make a zip or fix the picture's size and format.
 * @param {Scene} scene
 */
export function onePicture(scene) {
  const unwanted = ['size', 'width', 'height', 'format', 'quality', 'passes', 'sizes', 'views', 'turntable', 'facts'];
  return [['views'], ...unwanted.map((key) => ['output', key])].reduce(
    (rest, path) => valueAt(rest, path) === undefined ? rest : withValue(rest, path, undefined), scene);
}

/**
 * A camera that is about to be turned by hand, and so should keep the scene in the picture from every side.
 * @param {Json} camera
 */
export const fitForOrbit = (camera) => isNested(camera) && !Array.isArray(camera) ? {fit: 'orbit', ...camera} : camera;

/** @param {Json} background */
export const isSeeThrough = (background) => background === undefined || background === 'transparent';

/**
 * Every material as a wireframe. A model's own materials give way to one plain one.
 * @param {Scene} scene
 */
export function asWireframe(scene) {
  /** @type {(json: Json, key: string, change: (value: Json) => Json) => Json} */
  const within = (json, key, change) => isNested(json?.[key]) ? {...json, [key]: change(json[key])} : json;
  /** @type {(change: (value: Json) => Json) => (all: Json) => Json} */
  const each = (change) => (all) => Array.isArray(all)
    ? all.map(change) : Object.fromEntries(Object.entries(all).map(([name, value]) => [name, change(value)]));
  /** @param {Json} json */
  const material = (json) => ({...json, wireframe: true});
  /** @param {Json} json */
  const mesh = (json) => within(json, 'faces', each((face) => within(face, 'material', material)));
  /** @type {(json: Json) => Json} */
  const node = (json) => within(within(within(json, 'material', material), 'mesh', mesh), 'children', each(node));

  const wired = within(within(scene, 'materials', each(material)), 'meshes', each(mesh));
  return within(wired, 'nodes', each((top) => node({material: {}, ...top})));
}
