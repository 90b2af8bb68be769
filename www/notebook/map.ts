/** The page's half of Python's `shadecast.Map`, as an anywidget module. */

import * as L from 'leaflet';
import { Temporal } from 'temporal-polyfill';
import { ShadeLayer } from '../src/leaflet/index.js';
import { openTerrain, type Model } from './kernel.js';

/** Nearly every basemap has tiles of zoom 18. Closer views enlarge those. */
const BASEMAP_ZOOMS = { maxNativeZoom: 18, maxZoom: 21 };

function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Sliders for the minutes since midnight and the day of the year, on the place's clock. */
function timeControls(model: Model): { controls: HTMLElement; show: () => void } {
  const now = () =>
    Temporal.Instant.fromEpochMilliseconds(Math.round(model.get('instant'))).toZonedDateTimeISO(
      model.get('_setup').timeZone,
    );
  const slider = (ariaLabel: string, min: string, to: (value: number) => Temporal.ZonedDateTime) => {
    const input = element('input', { type: 'range', ariaLabel, min });
    input.oninput = () => model.set('instant', to(input.valueAsNumber).epochMilliseconds);
    input.onchange = () => model.save_changes();
    return input;
  };
  const time = slider('Time of day', '0', (minutes) => now().startOfDay().add({ minutes }));
  const day = slider('Day of the year', '1', (day) => now().add({ days: day - now().dayOfYear }));
  const [clock, date] = [element('output', {}), element('output', {})];
  const show = () => {
    const at = now();
    time.max = String(at.hoursInDay * 60 - 1);
    time.valueAsNumber = Math.floor((at.epochMilliseconds - at.startOfDay().epochMilliseconds) / 60_000);
    day.max = String(at.daysInYear);
    day.valueAsNumber = at.dayOfYear;
    time.ariaValueText = clock.value = `${at.toPlainTime().toString({ smallestUnit: 'minute' })} ${at.timeZoneId}`;
    day.ariaValueText = date.value = at.toPlainDate().toString();
  };
  return { controls: element('div', { className: 'shadecast-time' }, time, clock, day, date), show };
}

function render({ model, el }: { model: Model; el: HTMLElement }): () => void {
  const { bounds, basemap, basemapCredit } = model.get('_setup');
  const [west, south, east, north] = bounds;
  const [view, problem] = [element('div', { className: 'shadecast-view' }), element('p', { role: 'alert' })];
  const { controls, show } = timeControls(model);
  el.append(element('div', { className: 'shadecast-map' }, view, controls, problem));

  const leaving = new AbortController();
  const map = L.map(view, { zoomSnap: 0.25, maxZoom: BASEMAP_ZOOMS.maxZoom });
  if (basemap)
    L.tileLayer(basemap, { ...BASEMAP_ZOOMS, attribution: element('p', {}, basemapCredit).innerHTML }).addTo(map);
  const shade = new ShadeLayer({ source: openTerrain(model, leaving.signal), relief: basemap ? false : 'light' });
  shade.on('error', ({ error }) => (problem.textContent = error.message));
  shade.on('progress', () => (view.ariaBusy = 'true'));
  shade.on('idle', () => (view.ariaBusy = 'false'));

  // A notebook may draw an output before it gives it any room.
  let isFitted = false;
  const sizes = new ResizeObserver(() => {
    map.invalidateSize();
    if (isFitted || !view.clientWidth) return;
    isFitted = true;
    map.fitBounds(L.latLngBounds([south, west], [north, east]), { animate: false });
    try {
      shade.addTo(map);
    } catch (error) {
      problem.textContent = (error as Error).message;
    }
  });
  const follow = () => {
    view.style.height = `${model.get('height')}px`;
    view.ariaBusy = 'true';
    shade.setDate(new Date(model.get('instant')));
    show();
  };
  const changes = ['change:instant', 'change:height'] as const;
  changes.forEach((change) => model.on(change, follow));
  follow();
  sizes.observe(view);
  return () => {
    changes.forEach((change) => model.off(change, follow));
    sizes.disconnect();
    map.remove();
    leaving.abort();
  };
}

export default { render };
