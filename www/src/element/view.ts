/** What the element shows. Whatever comes from attributes or from data is set as text. */

import type { Attributes, Year } from './question.js';

export const STYLE = `
:host { display: block; box-sizing: border-box; max-width: 420px; min-height: 4em; font-size: 14px; line-height: 1.4; }
:host([hidden]) { display: none; }
p { margin: 0 0 0.4em; }
strong { font-size: 1.3em; }
svg { display: block; width: 100%; }
text { fill: currentColor; font-size: 10px; text-anchor: middle; }
small, details { font-size: 0.82em; overflow-wrap: anywhere; }
summary { cursor: pointer; }
i { display: inline-block; width: 0.8em; height: 0.8em; margin: 0 0.3em 0 0; border-radius: 2px; }
i ~ i { margin-left: 1em; }
.sun { fill: var(--shadecast-sun, #ffb930); background: var(--shadecast-sun, #ffb930); }
.shade { fill: var(--shadecast-shade, #7f8cc4); background: var(--shadecast-shade, #7f8cc4); }
.night { fill: var(--shadecast-night, #222a52); background: var(--shadecast-night, #222a52); }
.day { stroke: #fff; stroke-width: 2; stroke-dasharray: 14 10; }`;

const [WIDTH, HEIGHT, LEFT, BOTTOM] = [340, 170, 20, 16];
const DAY_MINUTES = 1440;
const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');

type Day = Year['days'][number];
type Child = Node | string;

function made(element: Element, attributes: Record<string, string | number>, children: Child[]): Element {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

const html = (tag: string, attributes = {}, ...children: Child[]) =>
  made(document.createElement(tag), attributes, children);
const svg = (tag: string, attributes = {}, ...children: Child[]) =>
  made(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

export const messageOf = (role: 'status' | 'alert', text: string) => html('p', { role }, text);

/** An answer's times are those of the place's own clock. */
const clockOf = (time: string, day: Day) => (time.startsWith(day.date) ? time.slice(11, 16) : '24:00');

function minuteOf(time: string, day: Day): number {
  const [hour = 0, minute = 0] = clockOf(time, day).split(':').map(Number);
  return 60 * hour + minute;
}

function hoursText(hours: number): string {
  const minutes = Math.round(60 * hours);
  return hours >= 100
    ? `${Math.round(hours).toLocaleString('en')} h`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** The minutes between which the sun is above a level horizon. Near the poles it may set before it rises, or do neither. */
function daylightOf(day: Day): number[][] {
  const [rise, set] = [
    day.sunrise ? minuteOf(day.sunrise, day) : 0,
    day.sunset ? minuteOf(day.sunset, day) : DAY_MINUTES,
  ];
  return day.daylight_hours === 0
    ? []
    : rise < set
      ? [[rise, set]]
      : [
          [0, set],
          [rise, DAY_MINUTES],
        ];
}

/** Each day is a column, from midnight at the top to midnight at the bottom. */
function chartOf({ days }: Year, shown: number): Element {
  const [across, down] = [WIDTH - LEFT, HEIGHT - BOTTOM];
  const columns = (spansOf: (day: Day) => number[][]) =>
    days.flatMap((day, index) => spansOf(day).map(([from, to]) => `M${index} ${from}h1V${to}h-1Z`)).join('');
  const lit = (day: Day) => day.intervals.map(({ start, end }) => [minuteOf(start, day), minuteOf(end, day)]);
  return svg(
    'svg',
    {
      part: 'chart',
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      role: 'img',
      'aria-label': 'Sun and shade by day of the year and hour',
    },
    svg(
      'g',
      { transform: `translate(${LEFT}) scale(${across / days.length} ${down / DAY_MINUTES})` },
      svg('rect', { class: 'night', width: days.length, height: DAY_MINUTES }),
      svg('path', { class: 'shade', d: columns(daylightOf) }),
      svg('path', { class: 'sun', d: columns(lit) }),
      svg('path', { class: 'day', d: `M${shown + 0.5} 0v${DAY_MINUTES}` }),
    ),
    ...[3, 6, 9, 12, 15, 18, 21].map((hour) =>
      svg('text', { x: LEFT / 2 - 1, y: (down * hour) / 24 + 3 }, String(hour)),
    ),
    ...MONTHS.map((month, index) => svg('text', { x: LEFT + (across * (index + 0.5)) / 12, y: HEIGHT - 3 }, month)),
  );
}

export function cardOf(year: Year, shown: number, { label, date }: Attributes): Element[] {
  const day = year.days[shown]!;
  const when = date ? `on ${Number(day.date.slice(8))} ${MONTHS[Number(day.date.slice(5, 7)) - 1]}` : 'today';
  const spans = day.intervals.map(({ start, end }) => `${clockOf(start, day)}–${clockOf(end, day)}`);
  const [low, high] = day.sun_hours_range;
  const range =
    high - low >= 0.1
      ? [`It may be ${hoursText(low)} to ${hoursText(high)}, since some buildings’ heights are guessed.`]
      : [];
  const credits = [...new Set(year.sources.flatMap(({ credit }) => credit?.split('. ')[0] || []))];
  const key = ['sun', 'shade', 'night'].flatMap((light) => [html('i', { class: light }), light]);
  const details = [
    ...year.assumptions.map(({ sentence }) => sentence),
    ...year.sources.flatMap(({ credit }) => credit || []),
  ];
  return [
    ...(label ? [html('p', { part: 'label' }, html('b', {}, label))] : []),
    html(
      'p',
      { part: 'day' },
      html('strong', {}, hoursText(day.sun_hours)),
      ` of sun ${when}${spans.length ? ':' : ''} ${spans.join(', ')}`,
    ),
    ...[...range, ...year.warnings.map((warning) => `Note: ${warning}.`)].map((text) =>
      html('p', { part: 'warning' }, html('small', {}, text)),
    ),
    chartOf(year, shown),
    html(
      'p',
      { part: 'year' },
      `${hoursText(year.sun_hours)} in ${day.date.slice(0, 4)}, if the sky is clear. `,
      html('small', {}, ...key),
    ),
    html(
      'details',
      {},
      html('summary', {}, ['Shadecast', ...credits].join(' · ')),
      ...details.map((text) => html('p', {}, text)),
    ),
  ];
}
