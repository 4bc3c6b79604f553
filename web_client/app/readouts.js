// The panel's figures: what the model holds, and how the stream is doing.
import {fillList} from '../shared/dom.js';
import {nodesOf} from '../shared/scenes.js';
import {subtract} from '../shared/vectors.js';
import {inBytes} from './words.js';

// Frames further apart than this are separate moves, and tell nothing of the rate.
const PAUSE_MS = 400;
const FRAMES_AVERAGED = 20;

/** @type {Record<string, string>} */
const UNITS = {meter: 'm', centimeter: 'cm', millimeter: 'mm', micron: 'µm', inch: 'in', foot: 'ft'};

/** @type {(subject: Subject, scene: Scene, bounds: Bounds | null) => void} */
export function showFacts({facts}, scene, bounds) {
  const box = facts?.bounds ?? bounds, unit = facts?.unit ?? '';
  const sides = box && subtract(box.max, box.min).map((side) => Number(side.toPrecision(3))).join(' × ');
  /** @param {number | undefined} number */
  const count = (number) => number && number.toLocaleString('en');
  fillList('facts', {
    Format: facts ? `${facts.format.toUpperCase()}, ${inBytes(facts.size)}` : 'JSON scene',
    Nodes: !facts && count(nodesOf(scene).length),
    Triangles: count(facts?.triangles),
    Lines: count(facts?.lines),
    Points: count(facts?.points),
    Vertices: count(facts?.vertices),
    Materials: count(facts?.materials),
    Textures: count(facts?.textures),
    Size: sides && `${sides} ${UNITS[unit] ?? unit}`,
  });
}

/** The rate and latency are those of the last move, since a view at rest gets no frames. */
export class Meter {
  /** @type {{time: number, latency?: number}[]} */
  #frames = [];

  reset() {
    this.#frames = [];
    this.#show();
  }

  /** @param {FrameHeader & {latency?: number}} frame */
  add(frame) {
    const time = performance.now();
    if (!frame.final) {
      const isSameMove = time - (this.#frames.at(-1)?.time ?? 0) < PAUSE_MS + frame.render_ms;
      this.#frames = [...isSameMove ? this.#frames.slice(1 - FRAMES_AVERAGED) : [], {time, latency: frame.latency}];
    }
    this.#show(frame);
  }

  /** @param {FrameHeader} [frame] */
  #show(frame) {
    const frames = this.#frames, gaps = frames.length - 1;
    const latencies = frames.flatMap(({latency}) => latency ?? []).sort((a, b) => a - b);
    /** @type {(value: number | undefined, unit: string) => string} */
    const figure = (value, unit) => value === undefined ? '–' : `${Math.round(value)} ${unit}`;
    fillList('meter', {
      'Frame rate': figure(gaps > 0 ? 1000 * gaps / (frames[gaps].time - frames[0].time) : undefined, 'fps'),
      'Latency': figure(latencies[latencies.length >> 1], 'ms'),
      'Render time': figure(frame?.render_ms, 'ms'),
      'Frame': frame ? `${frame.width} × ${frame.height} ${frame.format.toUpperCase()}` : '–',
    });
  }
}
