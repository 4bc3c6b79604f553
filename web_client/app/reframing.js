// A field of view is vertical, so a camera from a wide picture would crop the model in a tall one. These keep what
// fills the picture's shorter side, as an orthographic camera does by itself.

/**
 * Width over height, up to 1.
 * @param {Element} element
 */
export const narrownessOf = (element) => Math.min(element.clientWidth / element.clientHeight, 1);

/**
 * @template {Camera} Kind
 * @param {Kind} camera
 * @param {number} from the narrowness of the picture that it was set up in
 * @param {number} to
 * @returns {Kind}
 */
export function reframed(camera, from, to) {
  const distance = Number(camera.distance) * from / to;
  return distance > 0 && camera.projection !== 'orthographic' ? {...camera, distance} : camera;
}

/**
 * For a phone that is turned, or whose panel opens.
 * @param {import('../farframe-view.js').FarframeView} view
 */
export function reframeOnResize(view) {
  let last = NaN;
  new ResizeObserver(() => {
    const from = last, to = last = narrownessOf(view), {session, controls} = view;
    // The server fits a camera that nobody has moved.
    const isFitted = session?.isOnlyTurned && !controls.hasMoved;
    if (!(from && to) || from === to || isFitted || controls.isFirstPerson || !session?.camera?.distance) return;
    session.move((camera) => reframed(camera, from, to));
  }).observe(view);
}
