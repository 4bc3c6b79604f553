// Only the cards in view exist, so a sheet of any length scrolls and filters alike.

/**
 * @typedef {object} Row
 * @property {string} file
 * @property {string} status
 * @property {?number} milliseconds
 * @property {?number} triangles
 * @property {?number} size
 * @property {?number[]} dimensions
 * @property {?string} unit
 * @property {string[]} pictures Relative URLs.
 * @property {{detail: string}[]} warnings
 * @property {?string} error
 * @property {?number} [area]
 * @property {?number} [volume]
 * @property {?string} [no_volume_reason]
 * @property {?boolean} [watertight]
 * @property {?number} [shells]
 */

/** @param {string} selector */
const find = (selector) => /** @type {HTMLInputElement & HTMLDialogElement} */ (document.querySelector(selector));

/** @type {Row[]} */
const rows = (find("#rows").textContent ?? "").split("\n").filter(Boolean).map((line) => JSON.parse(line));
const [cardHeight, gap, spareLines] = [262, 14, 2];

/** @type {Record<string, string>} */
const statusNames = {
  drawn: "Drawn", unchanged: "Up to date", failed: "Failed", unsupported: "Unsupported", passed_over: "Passed over",
  not_started: "Not started",
};
/** @type {Record<string, [string, (row: Row) => boolean]>} */
const filters = {
  all: ["All", () => true],
  warnings: ["With warnings", (row) => row.warnings.length > 0],
  open: ["Not watertight", (row) => row.watertight === false],
};
for (const status of ["failed", "unsupported", "passed_over", "not_started"]) {
  filters[status] = [statusNames[status], (row) => row.status === status];
}

// The folder that all share goes into the heading.
let shared = rows[0]?.file.replace(/[^/]*\/?$/, "") ?? "";
for (const row of rows) {
  while (!row.file.startsWith(shared)) shared = shared.replace(/[^/]*\/$/, "");
}
let shown = rows;
/** @type {Map<Row, HTMLElement>} */
let cards = new Map();

/**
 * Strings among the children stay text.
 * @param {string} tag
 * @param {object} properties
 * @param {(Node | string)[]} children
 */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @type {(src: string, alt: string) => HTMLElement} */
const picture = (src, alt) => src.endsWith(".webm")
  ? element("video", { src, title: alt, autoplay: true, loop: true, muted: true })
  : element("img", { src, alt, decoding: "async" });

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} bytes */
function sizeText(bytes) {
  const step = Math.min(3, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${Number((bytes / 1000 ** step).toPrecision(3))} ${["B", "kB", "MB", "GB"][step]}`;
}

/** @type {(value: ?number | undefined, unit: ?string, power: string) => string | null} */
const measureText = (value, unit, power) => typeof value === "number"
  ? `${value.toLocaleString("en", { maximumSignificantDigits: 5 })} ${unit ? unit + power : ""}` : null;

/** @param {Row} row */
function showDetails(row) {
  const sides = row.dimensions?.map((side) => Number(side.toPrecision(4))).join(" × ");
  const facts = [
    ["Status", statusNames[row.status]], ["Cause", row.error], ["Triangles", row.triangles?.toLocaleString("en")],
    ["Dimensions", sides && `${sides} ${row.unit ?? ""}`], ["File size", row.size !== null && sizeText(row.size)],
    ["Area", measureText(row.area, row.unit, "²")],
    ["Volume", measureText(row.volume, row.unit, "³") ?? (row.no_volume_reason && `None: ${row.no_volume_reason}`)],
    ["Shells", row.shells?.toLocaleString("en")],
    ["Time", row.milliseconds !== null && `${row.milliseconds} ms`],
    ...row.warnings.map(({ detail }) => ["Warning", detail]),
  ];
  find("#details h2").textContent = row.file;
  find("#details .pictures").replaceChildren(
    ...row.pictures.map((src) => element("a", { href: src }, picture(src, src))));
  find("#details dl").replaceChildren(...facts.flatMap(
    ([name, value]) => value ? [element("dt", {}, `${name}`), element("dd", {}, value)] : []));
  find("#details").showModal();
}

/** @param {Row} row */
function makeWell(row) {
  if (row.pictures.length === 0) {
    return element("span", { className: "well cause" }, element("b", {}, statusNames[row.status]), row.error ?? "");
  }
  const still = row.pictures[0];
  const turning = row.pictures.find((url) => /\.turntable(\.\d+)?\.webp$/.test(url)) ?? still;
  const image = picture(still, "");
  const well = element("span", { className: "well" }, image);
  if (turning !== still) {
    well.onpointerenter = () => image.setAttribute("src", turning);
    well.onpointerleave = () => image.setAttribute("src", still);
  }
  if (row.warnings.length > 0) {
    well.append(element("span", { className: "badge" }, counted(row.warnings.length, "warning")));
  }
  return well;
}

/** @param {Row} row */
function makeCard(row) {
  const path = row.file.slice(shared.length);
  const cut = path.lastIndexOf("/", path.length - 2) + 1;
  const facts = [row.triangles && counted(row.triangles, "triangle"), row.size !== null && sizeText(row.size)];
  return element("button", { className: `card ${row.status}`, title: row.file, onclick: () => showDetails(row) },
    makeWell(row),
    element("span", { className: "name" }, path.slice(cut)),
    element("span", { className: "folder" }, path.slice(0, Math.max(0, cut - 1))),
    element("span", { className: "facts" }, facts.filter(Boolean).join(" · ")));
}

function layOut() {
  const [sheet, grid] = [find("#sheet"), find("#cards")];
  const columns = getComputedStyle(grid).gridTemplateColumns.split(" ").length;
  const step = cardHeight + gap;
  sheet.style.height = `${Math.ceil(shown.length / columns) * step}px`;
  const first = Math.max(0, Math.floor(-sheet.getBoundingClientRect().top / step) - spareLines);
  const inView = shown.slice(first * columns, (first + Math.ceil(innerHeight / step) + 2 * spareLines) * columns);
  sheet.style.paddingTop = `${first * step}px`;

  // Cards that stay are left in place, so that they keep the focus.
  const next = new Map(inView.map((row) => [row, cards.get(row) ?? makeCard(row)]));
  for (const [row, card] of cards) if (!next.has(row)) card.remove();
  [...next.values()].forEach((card, place) => {
    if (grid.children[place] !== card) grid.insertBefore(card, grid.children[place] ?? null);
  });
  cards = next;
}

function choose() {
  const filter = Object.hasOwn(filters, location.hash.slice(1)) ? location.hash.slice(1) : "all";
  const words = find("#search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const order = /** @type {"" | "milliseconds" | "triangles" | "size"} */ (find("#order").value);
  shown = rows.filter(filters[filter][1]).filter((row) => words.every((word) =>
    [row.file.slice(shared.length), row.error ?? "", ...row.warnings.map(({ detail }) => detail)]
      .some((text) => text.toLowerCase().includes(word))));
  if (order) shown.sort((a, b) => (b[order] ?? -1) - (a[order] ?? -1));
  for (const button of find("#filters").children) {
    button.setAttribute("aria-pressed", `${button.id === `show-${filter}`}`);
  }
  const all = counted(rows.length, "file");
  find("#totals").textContent = shown.length === rows.length ? all : `${shown.length.toLocaleString("en")} of ${all}`;
  find("#nothing").hidden = shown.length > 0;
  scrollTo(0, 0);
  layOut();
}

for (const [name, [label, keeps]] of Object.entries(filters)) {
  const count = rows.filter(keeps).length;
  if (count === 0 && name !== "all" && name !== "failed") continue;
  const onclick = () => { location.hash = name; };
  find("#filters").append(element("button", { id: `show-${name}`, onclick }, `${label} ${count.toLocaleString("en")}`));
}
const heading = shared.split("/").filter((part) => /[^.]/.test(part)).pop();
if (heading) document.title = find("h1").textContent = heading;
find("#search").oninput = find("#order").onchange = onhashchange = choose;
onscroll = onresize = layOut;
choose();
