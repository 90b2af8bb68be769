/** The panorama of Innsbruck, with the peaks of the real basemap. */

import assert from 'node:assert/strict';
import { button, SHIPPED, useApp } from './support/app.mjs';
import { test } from './support/in-chromium.mjs';
import { needsShared, screenshot } from './support/index.mjs';
import { tyrolWorld } from './support/services.mjs';

const app = useApp(tyrolWorld());

test('the panorama names the Nordkette', needsShared, async () => {
  const link = 'pin=47.2636/11.4045&height=40&t=2026-06-21T17:30Z';
  const page = await app.open(link, { config: SHIPPED, viewport: { width: 900, height: 560 } });
  await button(page, 'Panorama').click();
  const names = page.getByRole('list', { name: 'In sight' });
  await names.getByText('Hafelekarspitze').waitFor({ state: 'attached' });
  assert.match(await names.textContent(), /Brandjochspitze[^]*Nockspitze/);
  for (let step = 0; step < 12; step++) await page.keyboard.press('ArrowRight');
  await page.keyboard.press('-');
  await screenshot(page, 'light/nordkette');
});
