import {Motion} from './motion.js';

const HOLD_AFTER_MS = 200;
const STEPS_A_SECOND = 20;

/**
 * A field keeps all keys to itself; a switch or a menu only those that work it.
 * @param {KeyboardEvent} event
 */
function belongsToField({target, key}) {
  if (!(target instanceof Element)) return false;
  if (target.matches('dialog *, textarea, [type=number], [type=text], [type=search]')) return true;
  return target.matches('select, input, [role=tab]') && /^(Arrow|Home|End)/.test(key);
}

/**
 * Actions are named by the key in lower case; "shift+arrowup" is tried before "arrowup". A held key repeats smoothly,
 * and several may be held at once.
 * @param {HTMLElement} surface
 * @param {Record<string, KeyAction>} actions
 * @param {() => boolean} isListening
 */
export function watchKeys(surface, actions, isListening) {
  /** @type {Map<string, {since: number, action: KeyAction}>} */
  const held = new Map();
  const motion = new Motion();

  /** @param {number} seconds */
  function repeat(seconds) {
    if (!isListening()) held.clear();
    for (const {since, action} of held.values()) {
      if (performance.now() - since > HOLD_AFTER_MS) action.step?.(seconds * STEPS_A_SECOND);
    }
    return held.size > 0;
  }

  surface.addEventListener('keydown', (event) => {
    // A Mac reports no key's release while Command is down.
    if (event.metaKey) held.clear();
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    const action = event.shiftKey && actions[`shift+${key}`] || actions[key];
    if (!action || !isListening() || belongsToField(event)) return;
    event.preventDefault();
    if (event.repeat) return;
    action.press?.();
    if (!action.step) return;
    action.step(1);
    held.set(event.code, {since: performance.now(), action});
    motion.start(repeat);
  });
  surface.addEventListener('keyup', (event) => held.delete(event.code));
  surface.addEventListener('focusout', () => held.clear());
}
