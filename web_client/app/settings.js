// The panel's pickers and switches. Those that a guest has are options, and the rest are edits to the scene.
import {byId, fieldById, listen} from '../shared/dom.js';
import {withValue} from '../shared/json-patch.js';
import {nodesOf} from '../shared/scenes.js';

/** @param {Scene} scene */
const modelsOf = (scene) => nodesOf(scene).filter(({node}) => node.model);

/**
 * The number of an item that an option names, or gives by its number.
 * @type {(names: string[] | undefined, value: Json, first: number) => string}
 */
export const numberOf = (names, value, first) =>
  `${names?.includes(value) ? names.indexOf(value) + first : value ?? ''}`;

/** @param {import('./review/review.js').Review} review */
export function wireSettings(review) {
  const {view} = review;
  const [variant, plate, layer, look, finish, edges, shadows, background, unit, up, pass, wireframe] = [
    'variant', 'plate', 'layer', 'look-name', 'finish', 'edges', 'shadows', 'background', 'unit', 'up', 'pass',
    'wireframe',
  ].map(fieldById);
  const swatches = byId('swatches').querySelectorAll('button');

  for (const field of [variant, finish, unit]) field.onchange = () => review.set({[field.id]: field.value || null});
  for (const field of [edges, shadows]) field.onchange = () => review.set({[field.id]: field.checked});
  look.onchange = () => review.set({look: look.value, edges: null, shadows: null});
  layer.oninput = () => review.set({layer: layer.value === layer.max ? null : layer.valueAsNumber});
  plate.onchange = () => {
    // Each plate numbers its own parts, and lies somewhere else.
    review.selected = [];
    review.set({plate: plate.value || null, hide: null, only: null, section: null});
    view.controls.fit();
  };
  for (const swatch of swatches) swatch.onclick = () => review.set({background: swatch.value || null});
  background.oninput = () => review.set({background: background.value});
  up.onchange = () => {
    view.scene = modelsOf(view.scene).reduce(
      (scene, {path}) => withValue(scene, [...path, 'up'], up.value), view.scene);
    review.set({section: null});
    view.controls.fit();
  };
  pass.onchange = () => {
    view.scene = withValue(view.scene, ['output', 'pass'], pass.value);
  };
  wireframe.onchange = () => {
    view.wireframe = wireframe.checked;
  };

  /** @type {(menu: HTMLElement, names: string[], unset: string, first: number) => void} */
  function offer(menu, names, unset, first) {
    const items = names.map((name, i) => new Option(name || `Number ${i + first}`, `${i + first}`));
    menu.replaceChildren(new Option(unset, ''), ...items);
  }

  listen(review, 'parts', () => {
    const {facts} = review, variants = facts?.variants ?? [], plates = facts?.plates ?? [], layers = facts?.layers ?? 0;
    offer(variant, variants, 'Default', 0);
    offer(plate, plates, 'Default', 1);
    layer.max = `${layers}`;
    byId('variant-row').hidden = !variants.length;
    byId('plate-row').hidden = plates.length < 2;
    byId('layer-row').hidden = layers < 2;
  });

  listen(review, 'change', () => {
    const {facts} = review, [model] = modelsOf(view.scene), colour = view.options.background ?? '';
    variant.value = numberOf(facts?.variants, review.setting('variant'), 0);
    plate.value = numberOf(facts?.plates, review.setting('plate'), 1);
    layer.value = review.setting('layer') ?? layer.max;
    byId('layer-number').textContent = `${layer.value} of ${layer.max}`;
    look.value = review.setting('look') ?? 'studio';
    finish.value = review.setting('finish') ?? '';
    edges.checked = review.setting('edges') ?? look.value === 'technical';
    shadows.checked = review.setting('shadows') ?? look.value === 'product';
    for (const swatch of swatches) swatch.setAttribute('aria-pressed', `${swatch.value === colour}`);
    background.value = /^#[\da-f]{6}$/i.test(`${colour}`) ? `${colour}` : view.backdrop;
    // A glTF is in metres by definition, whatever its author meant.
    byId('unit-row').hidden = !facts || Boolean(facts.unit && !/^gl/.test(facts.format));
    unit.value = review.setting('unit') ?? '';
    byId('up-row').hidden = !model;
    up.value = model?.node.up ?? 'y';
    byId('inspection').hidden = !view.scene;
    pass.value = view.scene?.output?.pass ?? 'color';
    wireframe.checked = view.wireframe;
  });
}
