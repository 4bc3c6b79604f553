import {byId, listen, make} from '../../shared/dom.js';
import {nodesOf} from '../../shared/scenes.js';
import {icon} from '../icons.js';
import {dot, label, polyline} from './drawing.js';
import {KINDS, isMeasurement} from './measurements.js';

const HOVER_EVERY_MS = 70;

/** The measuring tool. It keeps points as they lie in the assembled file, so no arrangement changes a reading. */
export class Measuring {
  /** @type {Measurement[]} */
  measurements = [];

  #review;
  #tools;
  #onChange;
  #kind = 'distance';
  /** @type {Spot[]} */
  #spots = [];
  /** @type {Spot | null} */
  #hovered = null;
  /** @type {Vector | null} */
  #pointer = null;
  #isHovering = false;
  #trouble = '';
  #listed = '';
  /**
   * What was in the picture when the points were picked.
   * @type {{pose: string, nodes: Json}}
   */
  #content = {pose: '', nodes: null};

  /**
   * @param {import('./review.js').Review} review
   * @param {import('./tools.js').Tools} tools
   * @param {() => void} onChange
   */
  constructor(review, tools, onChange) {
    const {view} = review;
    this.#review = review;
    this.#tools = tools;
    this.#onChange = onChange;
    view.addEventListener('pointermove', (event) => this.#hover(event.buttons ? null : [event.offsetX, event.offsetY]));
    view.addEventListener('pointerleave', () => this.#hover(null));
    listen(view, 'camerachange', () => this.#draw());
    listen(review, 'change', () => this.#dropStale());
    listen(tools, 'change', () => {
      view.tool = this.#isOn ? {click: async (pixel) => this.#add(await this.#pick(pixel))} : null;
      if (this.#isOn) view.player.pause();
      review.showHighlight(!this.#isOn);
      this.cancel();
    });
    byId('measure-kinds').onchange = ({target}) => {
      this.#kind = /** @type {HTMLInputElement} */ (target).value;
      this.cancel();
    };
    byId('clear-measurements').onclick = () => {
      this.#spots = [];
      this.#keep([]);
    };
  }

  /** @param {unknown} saved */
  open(saved) {
    this.#content = this.#contentNow;
    this.#spots = [];
    this.#keep(Array.isArray(saved) ? saved.filter(isMeasurement) : []);
  }

  /** Gives up the measurement that is under way, and says whether there was one. */
  cancel() {
    const wasUnderWay = this.#spots.length > 0;
    this.#spots = [];
    this.#hovered = null;
    this.#trouble = '';
    this.#show();
    return wasUnderWay;
  }

  /** Takes back the last point, or else the last measurement. */
  undo() {
    if (this.#isOn) this.#keep(this.#spots.pop() ? this.measurements : this.measurements.slice(0, -1));
  }

  get #isOn() {
    return this.#tools.current === 'measure';
  }

  get #contentNow() {
    const review = this.#review;
    const pose = JSON.stringify(['model', 'time', 'animation', 'plate', 'entry'].map((name) => review.setting(name)));
    return {pose, nodes: review.view.scene?.nodes};
  }

  /** Why a point that is picked now could not be trusted, if so. */
  get #obstacle() {
    const {space, facts, isLoading, view} = this.#review;
    if (isLoading) return 'Reading the model’s parts…';
    const isSceneExploded = !facts && nodesOf(view.scene).some(({node}) => node.explode);
    return isSceneExploded || !space.isKnown ? 'This can’t be measured while it is exploded.' : '';
  }

  #dropStale() {
    const before = this.#content, now = this.#content = this.#contentNow;
    /** @param {Spot} spot */
    const holds = (spot) => before.pose === now.pose && (spot.part || before.nodes === now.nodes);
    if (!this.#spots.every(holds)) this.#spots = [];
    this.#hovered = null;
    this.#keep(this.measurements.filter(({spots}) => spots.every(holds)));
  }

  /** @param {Measurement[]} measurements */
  #keep(measurements) {
    this.measurements = measurements;
    this.#show();
    this.#onChange();
  }

  /**
   * @param {Vector} pixel
   * @returns {Promise<Spot | null>}
   */
  async #pick(pixel) {
    const {view, space} = this.#review, {pose} = this.#content;
    const picked = this.#obstacle ? null : await view.pick(pixel, {snap: true});
    if (!picked?.position || !this.#isOn || pose !== this.#content.pose) return null;
    const {position} = picked, part = this.#review.partOf(picked), isSnapped = Boolean(picked.snapped);
    return part ? {position: space.toFile(position, part), part, isSnapped} : {position, isSnapped};
  }

  /** @param {Spot | null} spot */
  #add(spot) {
    if (!spot) return;
    const kind = this.#kind, spots = [...this.#spots, spot], isWhole = spots.length === KINDS[kind].prompts.length;
    this.#trouble = '';
    if (this.#spots.some(({position}) => `${position}` === `${spot.position}`)) {
      this.#trouble = 'That is the same point. Pick another.';
    } else if (isWhole && !this.#read({kind, spots})) {
      this.#trouble = 'Those points lie in a line. Pick another.';
    } else {
      this.#spots = isWhole ? [] : spots;
    }
    this.#keep(isWhole && !this.#trouble ? [...this.measurements, {kind, spots}] : this.measurements);
  }

  /**
   * Shows where a click would land, with one question on its way at a time.
   * @param {Vector | null} pointer
   */
  async #hover(pointer) {
    this.#pointer = this.#isOn ? pointer : null;
    if (this.#isHovering || !this.#pointer && !this.#hovered) return;
    this.#isHovering = true;
    for (let asked; asked !== this.#pointer;) {
      asked = this.#pointer;
      this.#hovered = asked && await this.#pick(asked);
      this.#draw();
      await new Promise((resolve) => setTimeout(resolve, HOVER_EVERY_MS));
    }
    this.#isHovering = false;
  }

  /**
   * In the file's unit if all points are on the model. Anything else can only be measured as the scene has it.
   * @param {Measurement} measurement
   */
  #read({kind, spots}) {
    const {space, unit, facts} = this.#review, isInFile = spots.every(({part}) => part);
    if (!facts && spots.some(({part}) => part)) return null;
    const points = spots.map(({position, part}) => part && !isInFile ? space.toWorld(position) : position);
    const reading = KINDS[kind].read(points, isInFile ? unit : 'scene units');
    const isApart = space.explode && spots.some(({part}) => part !== spots[0].part);
    // Away from an edge, the points lie on flat triangles and not on the curved face that those stand for.
    const isRough = kind === 'diameter' && !spots.every(({isSnapped}) => isSnapped);
    return reading && {...reading, text: `${isRough ? '≈ ' : ''}${reading.text}${isApart ? ' assembled' : ''}`};
  }

  #show() {
    const {facts, unit, isLoading} = this.#review;
    const prompt = this.#obstacle || this.#trouble || KINDS[this.#kind].prompts[this.#spots.length];
    byId('measure-prompt').textContent = prompt;
    byId('measure-no-unit').hidden = !facts || isLoading || Boolean(unit);
    byId('clear-measurements').hidden = !this.measurements.length;
    this.#tools.markInUse('measure', this.measurements.length);
    this.#list();
    this.#draw();
  }

  /** A screen reader reads out each new row, so they are only replaced when one differs. */
  #list() {
    const readings = this.measurements.map((measurement) => this.#read(measurement)), listed = JSON.stringify(readings);
    if (listed === this.#listed) return;
    this.#listed = listed;
    byId('measurements').replaceChildren(...readings.flatMap((reading, place) => {
      if (!reading) return [];
      const remove = make('button', {className: 'plain', title: `Remove ${reading.text}`}, icon('close'));
      remove.onclick = () => {
        this.#review.view.focus();
        this.#keep(this.measurements.filter((_, other) => other !== place));
      };
      return make('li', {}, icon(this.measurements[place].kind),
        make('div', {}, make('b', {}, reading.text), make('span', {}, reading.detail ?? '')), remove);
    }).reverse());
  }

  #draw() {
    const {view, space, shown, isLoading} = this.#review, hovered = this.#hovered;
    const underWay = {kind: this.#kind, spots: [...this.#spots, ...hovered ? [hovered] : []]};
    const marks = [], labels = [];
    for (const measurement of space.isKnown && !isLoading ? [...this.measurements, underWay] : []) {
      const {kind, spots} = measurement, style = measurement === underWay ? 'under-way' : '';
      if (spots.some(({part}) => shown[part ?? -1] === 0)) continue;
      const points = spots.map(({position, part}) => part ? space.toWorld(position, part) : position);
      const reading = spots.length === KINDS[kind].prompts.length && this.#read(measurement);
      const {lines, labelAt} = reading ? KINDS[kind].outline(points) : {lines: [points], labelAt: null};
      marks.push(...['halo', 'line'].flatMap(
        (layer) => lines.map((line) => polyline(view, line, `${layer} ${style}`))));
      marks.push(...points.flatMap((point, i) => dot(view, point, spots[i].isSnapped ? 'snapped' : '')));
      if (reading && labelAt) labels.push(label(view, reading.text, `${kind} ${style}`, labelAt, lines.flat()));
    }
    byId('marks').replaceChildren(...marks);
    byId('labels').replaceChildren(...labels);
  }
}
