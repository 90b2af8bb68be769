// @ts-check
// Draws the page's table on a canvas. Positions are on the Mercator square, less that of the first row.

/** @typedef {{ type: string, coordinates: unknown[] }} Geometry */
/** @typedef {{ geometry: Geometry, properties: Record<string, string | number | null> }} Row */
/** @typedef {{ column: string, title: string, range: [number, number], labels: string[], colors: number[][] }} Legend */
/** @typedef {{ credit: string, notes: string[], buildings: Geometry[] }} About */

/** @param {string} selector */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
/** @param {string} tag @param {string} textContent */
const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });

/** @type {unknown} */
const data = JSON.parse(find('script').textContent);
const [{ legend, features }, about] = /** @type {[{ legend: Legend, features: Row[] }, About]} */ (data);
const canvas = /** @type {HTMLCanvasElement} */ (find('canvas'));
const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
const basemap = /** @type {HTMLInputElement} */ (find('input'));

/** Paths are in single precision, so they count in units of this zoom's pixels. */
const WORLD = 256 * 2 ** 20;
/** @param {number[]} position */
const project = ([lon = 0, lat = 0]) => ({
  x: (lon / 360 + 0.5) * WORLD,
  y: (0.5 - Math.asinh(Math.tan((lat * Math.PI) / 180)) / (2 * Math.PI)) * WORLD,
});
const origin = project(/** @type {number[]} */ (features[0]?.geometry.coordinates.flat(3) ?? []));

/** @param {Geometry} geometry */
function shapeOf({ type, coordinates }) {
  const lines = /** @type {number[][][]} */ (
    { Point: [[coordinates]], LineString: [coordinates], MultiPolygon: coordinates.flat() }[type] ?? coordinates
  );
  const [path, box] = [new Path2D(), { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity }];
  for (const line of lines) {
    line.map(project).forEach((at, index) => {
      const [x, y] = [at.x - origin.x - Math.round((at.x - origin.x) / WORLD) * WORLD, at.y - origin.y];
      if (index === 0) path.moveTo(x, y);
      // A point is a line with next to no length, and round ends.
      path.lineTo(x + 1e-2 * Number(line.length === 1), y);
      Object.assign(box, {
        left: Math.min(box.left, x),
        top: Math.min(box.top, y),
        right: Math.max(box.right, x),
        bottom: Math.max(box.bottom, y),
      });
    });
  }
  return { path, box, isArea: type.endsWith('Polygon'), width: type === 'Point' ? 11 : 4 };
}

/** @param {unknown} value */
function colorOf(value) {
  if (typeof value !== 'number') return '#b9b9b9';
  const {
    range: [low, high],
    colors,
  } = legend;
  const at = Math.min(Math.max((value - low) / (high - low), 0), 1) * (colors.length - 1);
  const [from = [], to = []] = [colors[Math.floor(at)], colors[Math.ceil(at)]];
  return `rgb(${from.map((channel, index) => channel + ((to[index] ?? 0) - channel) * (at % 1)).join(' ')})`;
}

const buildings = about.buildings.map(shapeOf);
const rows = features.map(({ geometry, properties }) => ({
  ...shapeOf(geometry),
  properties,
  color: colorOf(properties[legend.column]),
}));
/** @param {'left' | 'top' | 'right' | 'bottom'} edge @param {(a: number, b: number) => number} pick */
const outermost = (edge, pick) => rows.reduce((most, { box }) => pick(most, box[edge]), 0);
const [left, top, right, bottom] = [
  outermost('left', Math.min),
  outermost('top', Math.min),
  outermost('right', Math.max),
  outermost('bottom', Math.max),
];
const view = {
  x: (left + right) / 2,
  y: (top + bottom) / 2,
  scale: Math.min(2, 0.9 * Math.min(innerWidth / (right - left), innerHeight / (bottom - top))),
};
/** @type {(typeof rows)[number] | undefined} */
let chosen;

/** @type {Map<string, HTMLImageElement>} */
const tiles = new Map();
function drawBasemap() {
  const zoom = Math.max(0, Math.min(19, Math.round(20 + Math.log2(view.scale))));
  const [side, across, down] = [WORLD / 2 ** zoom, innerWidth / 2 / view.scale, innerHeight / 2 / view.scale];
  for (let x = Math.floor((origin.x + view.x - across) / side); x * side < origin.x + view.x + across; x++) {
    for (let y = Math.floor((origin.y + view.y - down) / side); y * side < origin.y + view.y + down; y++) {
      const src = `https://tile.openstreetmap.org/${[zoom, (x + 2 ** zoom) % 2 ** zoom, y].join('/')}.png`;
      const tile = tiles.get(src) ?? Object.assign(new Image(), { src, onload: redraw });
      tiles.set(src, tile);
      if (tile.naturalWidth) context.drawImage(tile, x * side - origin.x, y * side - origin.y, side, side);
    }
  }
}

/** Those that reach within so many pixels of a position. @template {{ box: ReturnType<typeof shapeOf>['box'] }} T
 * @param {T[]} shapes @param {{ x: number, y: number }} at @param {number} pixels */
function near(shapes, { x, y }, pixels) {
  const reach = pixels / view.scale;
  return shapes.filter(
    ({ box }) => box.left < x + reach && box.right > x - reach && box.top < y + reach && box.bottom > y - reach,
  );
}

/** @param {ReturnType<typeof shapeOf>} shape @param {string} color @param {number} pixels */
function stroke({ path }, color, pixels) {
  Object.assign(context, { strokeStyle: color, lineWidth: pixels / view.scale, lineCap: 'round', lineJoin: 'round' });
  context.stroke(path);
}

/** @param {ReturnType<typeof shapeOf>} shape @param {string} color */
function fill(shape, color) {
  context.fillStyle = color;
  context.fill(shape.path, 'evenodd');
  stroke(shape, '#0006', Math.min(1, 5 * view.scale));
}

function draw() {
  Object.assign(canvas, { width: innerWidth * devicePixelRatio, height: innerHeight * devicePixelRatio });
  const scale = view.scale * devicePixelRatio;
  context.setTransform(scale, 0, 0, scale, canvas.width / 2 - view.x * scale, canvas.height / 2 - view.y * scale);
  if (basemap.checked) drawBasemap();
  const [reach, thin] = [Math.max(innerWidth, innerHeight) / 2, Math.min(1, Math.max(0.5, 8 * view.scale))];
  for (const building of near(buildings, view, reach)) fill(building, '#cfcac1');
  const shown = near(rows, view, reach);
  const lines = shown.filter((row) => !row.isArea);
  for (const row of shown) if (row.isArea) fill(row, row.color);
  for (const row of lines) stroke(row, '#55596a', (row.width + 1.5) * thin);
  for (const row of lines) stroke(row, row.color, row.width * thin);
  if (chosen) stroke(chosen, '#e5372a', chosen.isArea ? 3 : chosen.width + 2);
  find('footer').textContent = [
    'Made with Shadecast',
    about.credit,
    basemap.checked && 'Basemap © OpenStreetMap contributors',
  ]
    .filter(Boolean)
    .join(' · ');
}

let frame = 0;
function redraw() {
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(draw);
}

/** @param {{ x: number, y: number }} pixel */
const under = ({ x, y }) => ({
  x: view.x + (x - innerWidth / 2) / view.scale,
  y: view.y + (y - innerHeight / 2) / view.scale,
});

/** Brings what is under one pixel to another. @param {{ x: number, y: number }} from @param {{ x: number, y: number }} to */
function move(from, to, factor = 1) {
  const held = under(from);
  view.scale = Math.min(16, Math.max(2 ** -17, view.scale * factor));
  const now = under(to);
  Object.assign(view, { x: view.x + held.x - now.x, y: view.y + held.y - now.y });
  redraw();
}

/** @param {{ x: number, y: number }} pixel */
function choose(pixel) {
  const [at, popup] = [under(pixel), find('#popup')];
  const candidates = near(rows, at, 12).reverse();
  context.resetTransform();
  /** @param {number} pixels */
  const within = (pixels) => {
    context.lineWidth = (2 * pixels) / view.scale;
    return candidates.find(
      ({ path, isArea }) =>
        (isArea && context.isPointInPath(path, at.x, at.y, 'evenodd')) || context.isPointInStroke(path, at.x, at.y),
    );
  };
  chosen = within(0.1) ?? within(4) ?? within(12);
  const cells = Object.entries(chosen?.properties ?? {}).filter(
    ([name, value]) => value !== null && value !== '' && !/^(lon|lat|kwh_[a-z]{3})$/.test(name),
  );
  popup.hidden = !chosen;
  popup.replaceChildren(
    ...cells.map(([name, value]) => {
      const line = document.createElement('tr');
      line.append(element('th', name), element('td', String(value)));
      return line;
    }),
  );
  redraw();
}

/** @type {Map<number, PointerEvent>} */
const pointers = new Map();
let dragged = 0;
canvas.addEventListener('pointerdown', (event) => {
  dragged = pointers.size ? Infinity : 0;
  pointers.set(event.pointerId, event);
  canvas.setPointerCapture(event.pointerId);
});
canvas.addEventListener('pointermove', (event) => {
  const [last, other] = [
    pointers.get(event.pointerId),
    [...pointers.values()].find((it) => it.pointerId !== event.pointerId),
  ];
  if (!last) return;
  /** @param {PointerEvent} a @param {PointerEvent} b */
  const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
  /** @param {PointerEvent} own */
  const middle = (own) => ({ x: (own.x + (other ?? own).x) / 2, y: (own.y + (other ?? own).y) / 2 });
  dragged += apart(last, event);
  move(middle(last), middle(event), other ? (1 + apart(event, other)) / (1 + apart(last, other)) : 1);
  pointers.set(event.pointerId, event);
});
canvas.addEventListener('pointercancel', (event) => pointers.delete(event.pointerId));
canvas.addEventListener('pointerup', (event) => {
  if (pointers.delete(event.pointerId) && dragged < 8) choose(event);
});
canvas.addEventListener('wheel', (event) => {
  event.preventDefault();
  move(event, event, 2 ** (-event.deltaY / 300));
});
const centre = () => ({ x: innerWidth / 2, y: innerHeight / 2 });
canvas.addEventListener('keydown', ({ key }) => {
  /** @param {string} less @param {string} more */
  const step = (less, more) => 80 * (Number(key === more) - Number(key === less));
  if (key === 'Enter') choose(centre());
  move({ x: centre().x + step('ArrowLeft', 'ArrowRight'), y: centre().y + step('ArrowUp', 'ArrowDown') }, centre());
});
document.querySelectorAll('button').forEach((button, index) => {
  button.onclick = () => {
    move(centre(), centre(), index ? 0.5 : 2);
  };
});
basemap.onchange = window.onresize = redraw;

find('#measure').textContent = legend.title;
find('#ramp').style.background =
  `linear-gradient(to right, ${legend.colors.map((color) => `rgb(${color.join(' ')})`).join()})`;
find('#ends').append(...legend.labels.map((label) => element('span', label)));
find('#notes').append(...about.notes.map((note) => element('p', note)));
draw();
