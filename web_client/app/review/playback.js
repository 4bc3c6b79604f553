import {byId, fieldById, listen} from '../../shared/dom.js';
import {icon} from '../icons.js';
import {numberOf} from '../settings.js';

/**
 * The bar that plays and scrubs a model's animations.
 * @param {import('./review.js').Review} review
 * @returns {() => void} plays or pauses
 */
export function wirePlayback(review) {
  const {view} = review, {player} = view, [menu, slider] = ['animation', 'time'].map(fieldById);
  /** @type {Clip[]} */
  let clips = [];

  const chosen = () => Number(numberOf(clips.map(({name}) => name), review.setting('animation'), 0));

  function show() {
    const time = Number(review.setting('time') ?? 0), duration = clips[chosen()]?.duration ?? 0;
    menu.value = `${chosen()}`;
    Object.assign(slider, {max: duration, value: time});
    byId('clock').textContent = `${time.toFixed(2)} / ${duration.toFixed(2)} s`;
    fieldById('rewind').disabled = review.setting('time') === undefined;
  }

  function list() {
    clips = view.session?.animations ?? [];
    menu.replaceChildren(...clips.map(({name}, i) => new Option(name || `Animation ${i + 1}`, `${i}`)));
    menu.hidden = clips.length < 2;
    byId('playback').hidden = !clips.length;
    show();
  }

  /**
   * @param {number} clip
   * @param {number} time
   */
  function seek(clip, time) {
    player.load(clip);
    player.time = time;
  }

  function toggle() {
    if (player.isPlaying || !clips[chosen()]) {
      player.pause();
    } else {
      seek(chosen(), Number(review.setting('time') ?? 0));
      player.play();
    }
  }

  menu.onchange = () => seek(Number(menu.value), 0);
  slider.oninput = () => {
    player.pause();
    seek(chosen(), slider.valueAsNumber);
  };
  byId('play').onclick = toggle;
  byId('rewind').onclick = () => {
    byId('play').focus();
    player.load(null);
  };
  listen(view, 'playchange', () => {
    byId('play').replaceChildren(icon(player.isPlaying ? 'pause' : 'play'));
    byId('play').title = player.isPlaying ? 'Pause (K)' : 'Play (K)';
  });
  listen(view, 'loaded', list);
  listen(review, 'parts', list);
  listen(review, 'change', show);
  return toggle;
}
