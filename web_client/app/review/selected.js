// What is selected: its name and actions over the picture, and its measures under the tree.
import {byId, fillList, listen} from '../../shared/dom.js';
import {measureRows} from '../readouts.js';
import {counted} from '../words.js';
import {boxAround} from './geometry.js';

/**
 * Several parts together. One that is inside another of them counts once.
 * @param {import('./review.js').Review} review
 * @returns {Measures & {bounds: Bounds | null}}
 */
function measuresOf({assembly, selected}) {
  const chosen = new Set(selected);
  const parts = selected.filter((part) => !assembly.ancestorsOf(part).some((above) => chosen.has(above)))
    .map((part) => assembly.parts[part]);
  const open = parts.find(({volume}) => typeof volume !== 'number');
  return {
    bounds: boxAround(parts.flatMap(({bounds}) => bounds ? [bounds.min, bounds.max] : [])),
    area: parts.reduce((sum, {area}) => sum + (area ?? 0), 0),
    volume: open ? null : parts.reduce((sum, {volume}) => sum + (volume ?? 0), 0),
    no_volume_reason: open?.no_volume_reason,
  };
}

/**
 * @param {import('./review.js').Review} review
 * @param {() => string} nodeName that of the scene's selected node, which shows where no part is selected
 * @returns {() => void} shows it all again
 */
export function wireSelected(review, nodeName) {
  function show() {
    const {assembly, selected, unit} = review, hasParts = selected.length > 0 && assembly.bodies.length > 1;
    const partName = selected.length > 1
      ? counted(selected.length, 'part', 'standard') : assembly.parts[selected[0]]?.name;
    byId('selected-name').textContent = hasParts ? partName : nodeName();
    byId('selection').hidden = !hasParts && !nodeName();
    byId('part-actions').hidden = !hasParts;
    byId('hide-part').setAttribute('aria-pressed', `${review.isSelectionHidden}`);
    byId('isolate-part').setAttribute('aria-pressed', `${review.isIsolated}`);
    byId('measured-name').textContent = hasParts ? partName : 'Whole model';
    fillList('part-facts', measureRows(hasParts ? measuresOf(review) : review.facts ?? {}, unit, review.facts?.format));
  }

  listen(review.view, 'pick', (picked) => review.select([review.partOf(picked)].filter(Boolean)));
  listen(review, 'change select', show);
  byId('hide-part').onclick = () => review.toggleHidden();
  byId('isolate-part').onclick = () => review.toggleIsolation();
  byId('fit-part').onclick = () => review.fitSelected();
  return show;
}
