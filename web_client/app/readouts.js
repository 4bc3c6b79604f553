// The panel's figures: what the model holds, and how the stream is doing.
import {fillList} from '../shared/dom.js';
import {nodesOf} from '../shared/scenes.js';
import {subtract} from '../shared/vectors.js';
import {figure, inBytes, withUnit} from './words.js';

// Frames further apart than this are separate moves, and tell nothing of the rate.
const PAUSE_MS = 400;
const FRAMES_AVERAGED = 20;
const CAD_FORMATS = ['step', 'iges', 'brep', 'fcstd'];

/**
 * Rows for a model's or a part's size, area and volume.
 * @type {(measures: Measures & {bounds?: Bounds | null}, unit: string, format?: string) => Record<string, unknown>}
 */
export function measureRows({bounds, area, volume, no_volume_reason: reason}, unit, format = '') {
  const sides = bounds && subtract(bounds.max, bounds.min);
  // The box is that of the triangles, which fall a little short of a CAD file's curved faces.
  const [sign, coarseness] = CAD_FORMATS.includes(format) ? ['≈ ', 10] : ['', 1];
  const size = sides?.map((side) => figure(side, coarseness * Math.max(...sides))).join(' × ');
  return {
    Size: size && withUnit(sign + size, unit),
    Area: area && withUnit(figure(area), unit, '²'),
    Volume: typeof volume === 'number' ? withUnit(figure(volume), unit, '³') : reason && `None: ${reason}`,
  };
}

/** @param {import('./review/review.js').Review} review */
export function showFacts({subject, facts: model, unit, view}) {
  // A scene that is more than its one model has its own size.
  const facts = subject?.facts?.kind === 'model' && model || subject?.facts;
  /** @param {number | undefined} number */
  const count = (number) => number && number.toLocaleString('en');
  fillList('facts', {
    ...measureRows(facts ?? {bounds: view.session?.bounds}, facts === model ? unit : '', facts?.format),
    Format: facts ? `${facts.format.toUpperCase()}, ${inBytes(facts.size)}` : 'JSON scene',
    Nodes: !facts && count(nodesOf(view.scene).length),
    Layers: count(facts?.layers),
    Triangles: count(facts?.triangles),
    Lines: count(facts?.lines),
    Points: count(facts?.points),
    Vertices: count(facts?.vertices),
    Materials: count(facts?.materials),
    Textures: count(facts?.textures),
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
    const rounded = (value, unit) => value === undefined ? '–' : `${Math.round(value)} ${unit}`;
    fillList('meter', {
      'Frame rate': rounded(gaps > 0 ? 1000 * gaps / (frames[gaps].time - frames[0].time) : undefined, 'fps'),
      'Latency': rounded(latencies[latencies.length >> 1], 'ms'),
      'Render time': rounded(frame?.render_ms, 'ms'),
      'Frame': frame ? `${frame.width} × ${frame.height} ${frame.format.toUpperCase()}` : '–',
    });
  }
}
