// A constructed sheet needs no request, and no exception to a page's content security policy.
export const sheet = new CSSStyleSheet();
sheet.replaceSync(`
  :host {
    display: block; position: relative; aspect-ratio: 3 / 2; overflow: hidden; overflow: clip; touch-action: pan-y;
    user-select: none; -webkit-user-select: none; -webkit-tap-highlight-color: transparent; cursor: grab;
  }
  :host([hidden]), [hidden], p:empty { display: none !important }
  :host(:active) { cursor: grabbing }
  :host([stage]), :host(:fullscreen) { touch-action: none }
  canvas { position: absolute; inset: 0; width: 100%; height: 100%; object-fit: cover }
  canvas.fixed { object-fit: contain; cursor: auto }
  :host(:fullscreen) canvas { background: var(--backdrop) }
  p {
    position: absolute; left: 50%; bottom: 12px; translate: -50%; width: max-content; max-width: 80%; margin: 0;
    padding: 6px 12px; border-radius: 14px; background: #000b; color: #fff; font: 13px/1.3 system-ui, sans-serif;
    pointer-events: none;
  }
  :host([state=connecting]) p { animation: unless-brief 1s step-end }
  @keyframes unless-brief { from { visibility: hidden } }
  div { position: absolute; top: 10px; right: 10px; display: flex; gap: 8px }
  button {
    display: grid; place-items: center; width: 36px; height: 36px; padding: 0; border: 0; border-radius: 50%;
    color: #222; background: #fffd; box-shadow: 0 1px 4px #0004; cursor: pointer;
  }
  button:hover { background: #fff }
  @media (pointer: coarse) { button { width: 44px; height: 44px } }
  svg { width: 18px; fill: none; stroke: currentColor; stroke-width: 2; stroke-linecap: round; stroke-linejoin: round }
  ::slotted(*) { position: absolute; left: 0; top: 0; transition: opacity .2s }
  ::slotted(:not([data-facing])) { visibility: hidden }
  ::slotted([data-facing=away]) { opacity: .25; pointer-events: none }
  ::slotted([data-facing=away]:focus-within) { opacity: 1 }
  @media (prefers-reduced-motion: reduce) { ::slotted(*) { transition: none } }`);
