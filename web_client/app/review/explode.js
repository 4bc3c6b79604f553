import {byId, fieldById, listen} from '../../shared/dom.js';

/**
 * @param {import('./review.js').Review} review
 * @param {import('./tools.js').Tools} tools
 */
export function wireExplode(review, tools) {
  const slider = fieldById('explode-amount');
  slider.oninput = () => review.set({explode: slider.valueAsNumber || undefined});
  // The camera holds still under the hand, and then takes in the result.
  slider.onchange = () => review.view.controls.fit();
  listen(review, 'change', () => {
    const {explode} = review.space;
    slider.value = `${explode}`;
    byId('explode-value').textContent = slider.ariaValueText = `${Math.round(explode * 100)}%`;
    byId('explode-tool').hidden = review.assembly.bodies.length < 2 && !explode;
    tools.markInUse('explode', explode);
  });
}
