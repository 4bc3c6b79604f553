// The axes cube. It is drawn in SVG, where a face seen square on or aslant is just an affine transform.
import {axesOf} from '../../element/camera.js';
import {STANDARD_VIEWS} from '../../element/controls.js';
import {byId, listen} from '../../shared/dom.js';
import {RADIANS, add, dot, scale} from '../../shared/vectors.js';
import {shape} from '../icons.js';

const HALF = 25;
// The band round a face, which stands for its edges and corners.
const RIM = 10;
const AXIS_LENGTH = 2.45;

/** @param {string} name */
function makeFace(name) {
  const [azimuth, elevation] = STANDARD_VIEWS[name], {right, up, back} = axesOf({azimuth, elevation});
  const starts = [-HALF, RIM - HALF, HALF - RIM], sizes = [RIM, 2 * (HALF - RIM), RIM];
  const zones = [0, 1, 2].flatMap((row) => [0, 1, 2].map((column) => shape('rect', {
    'x': starts[column], 'y': starts[row], 'width': sizes[column], 'height': sizes[row],
    'data-toward': add(back, add(scale(right, column - 1), scale(up, 1 - row))).map(Math.round).join(),
  })));
  const side = shape('rect', {class: 'side', x: -HALF, y: -HALF, width: 2 * HALF, height: 2 * HALF, rx: 2});
  return {right, up, back, element: shape('g', {}, side, ...zones, shape('text', {}, name.toUpperCase()))};
}

/** @param {import('./review.js').Review} review */
export function wireCube(review) {
  const {view} = review, cube = byId('cube');
  const faces = ['front', 'back', 'left', 'right', 'top', 'bottom'].map(makeFace);
  const behind = shape('g', {}), inFront = shape('g', {});
  cube.append(behind, ...faces.map(({element}) => element), inFront);

  function draw() {
    const eye = view.lens;
    cube.classList.toggle('waiting', !eye);
    if (!eye) return;
    /** @param {Vector} vector */
    const seen = (vector) => [dot(vector, eye.right), -dot(vector, eye.up)];
    for (const {right, up, back, element} of faces) {
      const facing = dot(back, eye.back);
      element.setAttribute('transform', `matrix(${[seen(right), scale(seen(up), -1), scale(seen(back), HALF)]})`);
      element.style.display = facing > 0.01 ? '' : 'none';
      element.style.setProperty('--facing', `${facing}`);
    }

    // The file's axes run along three edges, from the corner where all three are lowest.
    const {axes} = review.space, origin = scale(axes.reduce(add), -HALF);
    behind.replaceChildren();
    inFront.replaceChildren();
    axes.forEach((axis, i) => {
      if (Math.abs(dot(axis, eye.back)) > 0.97) return;
      const [start, end, [x, y]] = [0, AXIS_LENGTH, AXIS_LENGTH + 0.3].map(
        (far) => seen(add(origin, scale(axis, far * HALF))));
      const isInSight = axes.some((other) => other !== axis && dot(other, eye.back) < -0.01);
      (isInSight ? inFront : behind).append(shape('g', {class: `axis along-${'xyz'[i]}`},
        shape('path', {d: `M${start}L${end}`}), shape('text', {x, y}, 'XYZ'[i])));
    });
  }

  /** @param {Event} event */
  const towardOf = ({target}) => /** @type {SVGElement} */ (target).dataset.toward;
  cube.onpointerover = cube.onpointerleave = (event) => {
    for (const zone of cube.querySelectorAll('[data-toward]')) {
      zone.classList.toggle('hovered', zone.getAttribute('data-toward') === towardOf(event));
    }
  };
  cube.onclick = (event) => {
    const [x, y, z] = towardOf(event)?.split(',').map(Number) ?? [];
    if (x !== undefined) view.controls.fit([Math.atan2(x, z) / RADIANS, Math.atan2(y, Math.hypot(x, z)) / RADIANS]);
    view.focus();
  };
  listen(view, 'camerachange', draw);
  listen(review, 'change', draw);
}
