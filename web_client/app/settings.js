// The panel's switches. All but wireframe are edits to the scene, so the editor and links show them.
import {byId, fieldById, listen} from '../shared/dom.js';
import {withValue} from '../shared/json-patch.js';
import {nodesOf} from '../shared/scenes.js';

const SLIDER_SECONDS = 10;

/** @param {Scene} scene */
const modelsOf = (scene) => nodesOf(scene).filter(({node}) => node.model);

/**
 * @param {import('../farframe-view.js').FarframeView} view
 * @returns {(subject: Subject) => void} shows a newly opened subject's settings
 */
export function wireSettings(view) {
  const [up, background, pass, wireframe, shadows, animation, time, slider] =
    ['up', 'background', 'pass', 'wireframe', 'shadows', 'animation', 'time', 'time-slider'].map(fieldById);
  const swatches = byId('swatches').querySelectorAll('button');
  /** @type {Facts | undefined} */
  let facts;

  /** @type {(path: Path, value: Json) => void} */
  const set = (path, value) => {
    view.scene = withValue(view.scene, path, value);
  };

  up.onchange = () => {
    view.scene = modelsOf(view.scene).reduce(
      (scene, {path}) => withValue(scene, [...path, 'up'], up.value), view.scene);
    view.controls.fit();
  };
  for (const swatch of swatches) swatch.onclick = () => set(['background'], swatch.value || undefined);
  background.oninput = () => set(['background'], background.value);
  pass.onchange = () => set(['output', 'pass'], pass.value);
  shadows.onchange = () => set(['shadows'], shadows.checked || undefined);
  wireframe.onchange = () => {
    view.wireframe = wireframe.checked;
  };
  animation.onchange = () => {
    view.scene = {time: 0, ...view.scene, animation: Number(animation.value)};
  };
  for (const field of [time, slider]) {
    field.oninput = () => field.validity.valid && set(['time'], field.value ? field.valueAsNumber : undefined);
  }

  function show() {
    const scene = view.scene ?? {}, [model] = modelsOf(scene);
    byId('up-row').hidden = !model;
    up.value = model?.node.up ?? 'y';
    for (const swatch of swatches) swatch.setAttribute('aria-pressed', `${swatch.value === (scene.background ?? '')}`);
    background.value = /^#[\da-f]{6}$/i.test(scene.background) ? scene.background : view.backdrop;
    pass.value = scene.output?.pass ?? 'color';
    shadows.checked = scene.shadows === true;
    wireframe.checked = view.wireframe;
    byId('motion').hidden = facts ? !facts.animations?.length : !model;
    const named = facts?.animations?.indexOf(scene.animation) ?? -1;
    animation.value = `${named < 0 ? scene.animation ?? 0 : named}`;
    // No fact tells an animation's length, so the slider grows to hold whatever is typed.
    slider.max = `${Math.max(Number(slider.max), Number(scene.time) || 0)}`;
    slider.value = scene.time ?? 0;
    if (document.activeElement !== time) time.value = scene.time ?? 0;
  }

  listen(view, 'scenechange problem', show);
  return (subject) => {
    facts = subject.facts;
    const names = facts?.animations ?? [];
    animation.replaceChildren(...names.map((name, i) => new Option(name || `Animation ${i}`, `${i}`)));
    byId('animation-row').hidden = names.length < 2;
    slider.max = `${SLIDER_SECONDS}`;
    show();
  };
}
