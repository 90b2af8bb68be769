/** Every panel, on a phone and a desktop, light and dark: axe-core, a check of the layout, and a screenshot to look at. */

import assert from 'node:assert/strict';
import { button, DESKTOP, openFiles, PHONE, settled, useApp, WALK } from './support/app.mjs';
import { repo, screenshot } from './support/index.mjs';
import { test } from './support/in-chromium.mjs';

const app = useApp();
const choose = (name) => (page) => page.getByRole('radio', { name, exact: true }).check();
const press = (name) => (page) => button(page, name).click();

const STATES = {
  notice: () => {},
  start: press('Dismiss'),
  search: (page) => page.getByRole('combobox', { name: /Search/ }).fill('36.3, -84.24'),
  'place-day': (page) => page.keyboard.press('Enter').then(() => page.locator('.skyline').waitFor()),
  'place-year': choose('Year'),
  'place-energy': (page) => choose('Energy')(page).then(() => page.locator('.headline', { hasText: 'kWh' }).waitFor()),
  'place-export': choose('Export'),
  time: (page) => page.locator('.clock').click(),
  map: press('Map'),
  record: press('Record'),
  share: press('Share'),
  data: press('Data'),
  markers: (page) => press('Example markers')(page).then(() => page.getByText('Terrace').waitFor()),
  marker: async (page) => {
    for (const key of ['ArrowUp', 'Enter']) await page.getByRole('button', { name: /^Markers:/ }).press(key);
  },
  columns: (page) => press('Data')(page).then(() => openFiles(page, { 'huts.csv': 'name,a,b\nHut,1,2' })),
  building: (page) => press('Data')(page).then(() => press('Draw a planned building')(page)),
  route: async (page) => {
    await press('Cancel')(page);
    await openFiles(page, { 'walk.gpx': WALK });
    await page.getByText('The sunniest').waitFor();
  },
  hours: (page) => press('Remove route')(page).then(() => choose('Hours')(page)),
};

/** Runs in the page: what leaves the screen, lies on something else, or is cut off by its own box. */
function layoutFaults() {
  const faults = [];
  const name = (element) => `${element.className || element.tagName} “${element.textContent.slice(0, 24)}”`;
  const shown = (selector) => [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility());
  const cards = shown('.layout .card:not(.results), .credits').map((element) => [
    element,
    element.getBoundingClientRect(),
  ]);
  cards.forEach(([element, a], index) => {
    if (a.left < 0 || a.top < 0 || a.right > innerWidth || a.bottom > innerHeight)
      faults.push(`${name(element)} leaves the screen`);
    for (const [other, b] of cards.slice(0, index)) {
      if (a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)
        faults.push(`${name(element)} overlaps ${name(other)}`);
    }
  });
  for (const element of shown('.panel-body, .panel h2, .dock, .dock-head, .layout button, .segmented, .notice p')) {
    if (element.scrollWidth > element.clientWidth + 1) faults.push(`${name(element)} is cut off`);
  }
  return faults;
}

for (const [device, options, colorScheme] of [
  ['phone', PHONE, 'light'],
  ['desktop', DESKTOP, 'dark'],
]) {
  test(`every panel is accessible and in one piece on a ${device}`, async () => {
    const page = await app.open('t=2026-09-23T08:20&pin=x', { ...options, colorScheme });
    await page.addScriptTag({ path: repo('node_modules/axe-core/axe.min.js') });
    const faults = [];
    for (const [state, reach] of Object.entries(STATES)) {
      await reach(page);
      if (['place-day', 'markers', 'route'].includes(state)) await settled(page);
      await screenshot(page, `app/${device}-${state}`);
      const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ['violations'] }));
      const serious = violations.filter(({ impact }) => ['serious', 'critical'].includes(impact));
      const found = serious.map(({ id, nodes }) => `${id} at ${nodes.map(({ target }) => target).join(', ')}`);
      faults.push(...[...found, ...(await page.evaluate(layoutFaults))].map((fault) => `${state}: ${fault}`));
    }
    assert.deepEqual(faults, []);
    assert.deepEqual(page.problems, []);
  });
}
