/** Neither a link nor another tab takes away what the person has done. */

import assert from 'node:assert/strict';
import { button, SHIPPED, useApp } from './support/app.mjs';
import { screenshot } from './support/index.mjs';
import { isKept, openInData, showData } from './support/steps.mjs';
import { test } from './support/in-chromium.mjs';

const app = useApp();
const OPTIONS = { config: SHIPPED, viewport: { width: 760, height: 560 }, locale: 'en' };
const STREET = 'map=17/0.1/0.1&tz=UTC&t=2026-09-23T08:52';
const SHED = 'building/9/1000000:1000000:900:0:0:900/Shed';
const BARN = 'building/6/1002000:1000000:900:0:0:900/Barn';
const heightOf = (page, name) => page.getByRole('group', { name }).getByLabel('Height, m');

/** A new visit, as from a bookmark or a message. */
async function visit(page, fragment = '') {
  await page.goto(`${app.server.url}/blank`);
  await page.goto(app.url + fragment);
  await showData(page);
  await isKept(page);
}

test('an older link to a changed building leaves the change, and offers its own version with Undo', async () => {
  const older = `${STREET}&drawn=${SHED}`;
  const page = await app.open(older, OPTIONS);
  await showData(page);
  await heightOf(page, 'Shed').fill('24');
  await page.waitForURL(/building\/24/);
  await isKept(page);

  for (const follow of [() => app.go(page, older), () => visit(page, `#${older}~${BARN}`)]) {
    await follow();
    await page.getByText('This link has another version of “Shed”. Yours is kept.').waitFor();
    assert.equal(await heightOf(page, 'Shed').inputValue(), '24');
    await screenshot(page, 'app/older-link');
    await button(page, 'Use the link’s').click();
    await page.waitForURL(/building\/9/);
    await button(page, 'Undo').click();
    await page.waitForURL(/building\/24/);
    await isKept(page);
  }
  await visit(page, `#${older}`);
  await visit(page);
  assert.deepEqual([await heightOf(page, 'Shed').inputValue(), await heightOf(page, 'Barn').inputValue()], ['24', '6']);
});

test('a tab that has not heard of another’s changes keeps them when it makes its own', async () => {
  const page = await app.open(`${STREET}&drawn=${SHED}~${BARN}`, OPTIONS);
  await openInData(page, { 'huts.csv': 'lat,lon\n0.1,0.1' });
  await page.getByText('1 in all').waitFor();
  await showData(page);
  await isKept(page);

  // As one that the browser has frozen, or one whose own change comes before the message.
  await page
    .context()
    .addInitScript(() => Object.defineProperty(BroadcastChannel.prototype, 'onmessage', { set() {} }));
  const [deaf] = await Promise.all([
    page.waitForEvent('popup'),
    page.evaluate((url) => void window.open(url), app.url),
  ]);
  await showData(deaf);
  await isKept(deaf);

  await heightOf(page, 'Shed').fill('24');
  await button(page, 'huts.csv').click();
  await button(page, 'Remove markers').click();
  await openInData(page, { 'trees.csv': 'lat,lon\n0.1,0.1\n0.1,0.1001' });
  await page.getByText('2 in all').waitFor();
  await showData(page);
  await isKept(page);

  await heightOf(deaf, 'Barn').fill('11');
  for (const tab of [deaf, page]) {
    await tab.waitForURL(/building\/24\/.*building\/11\//);
    await isKept(tab);
  }
  await deaf.close();
  await visit(page);
  assert.deepEqual(
    [await heightOf(page, 'Shed').inputValue(), await heightOf(page, 'Barn').inputValue()],
    ['24', '11'],
  );
  assert.deepEqual(await page.locator('.opened span').allInnerTexts(), ['trees.csv']);
});
