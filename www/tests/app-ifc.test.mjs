// IFC in the app as it ships.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { button, DESKTOP, download, openFiles, PHONE, PLAIN, settled, SHIPPED, useApp } from './support/app.mjs';
import { test } from './support/in-chromium.mjs';
import { repo, screenshot } from './support/index.mjs';
import { isKept, manifestIn, showData } from './support/steps.mjs';

const app = useApp();
const HUT = readFileSync(repo('tests/models/hut.ifc'), 'utf8');
const PLACED = /Placed: 3\.2 m high, 8 m wide and 7 m deep, with 2 windows, at 47\.2500° N, 11\.4001° E/;

const drop = (page, name, text) =>
  page.evaluate(
    ([name, text]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], name));
      document.querySelector('#map').dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
    },
    [name, text],
  );

test('one drop places IFC, its windows are in the study, and the scene comes back with it', async () => {
  const page = await app.open('t=2026-03-21T10:00Z', { config: SHIPPED, ...DESKTOP });
  const fetched = [];
  page.on('request', (request) => fetched.push(request.url()));
  await drop(page, 'hut.ifc', HUT);
  await page.getByText(PLACED).waitFor();
  await page.waitForFunction(() => {
    const { map } = window.shadecast;
    return map.getZoom() === 19 && map.getBounds().contains([11.4, 47.25]);
  });
  assert.equal(fetched.filter((url) => /ifc-lite.*wasm$/.test(url)).length, 1);
  await settled(page);
  await screenshot(page, 'ifc/dropped');
  const study = (await download(page, button(page, 'Make the study'))).bytes.toString();
  assert.ok(study.includes('Kitchen') && study.includes('Bedroom'));

  await drop(page, 'hut.ifc', HUT.slice(0, 2000));
  await page.getByRole('alert').filter({ hasText: 'the IFC is cut short' }).waitFor();
  await page.getByText(PLACED).waitFor();

  await showData(page);
  await isKept(page);
  const { layers } = await manifestIn(await download(page, button(page, 'Save scene')));
  assert.equal(layers.find(({ kind }) => kind === 'model').settings.ownPlace, true);
  await page.reload();
  await showData(page);
  await button(page, 'Trees, models, proposal and study').click();
  await page.getByText(PLACED).waitFor();
});

test('by touch, IFC without a place lands in the middle of the map, and can be moved', async () => {
  const page = await app.open('map=18/10/20&t=2026-03-21T08:00Z', { config: PLAIN, ...PHONE });
  await button(page, 'Data').tap();
  await openFiles(page, { 'hut.ifc': HUT.replace('(47,15,0,0),(11,24,0,0)', '$$,$$') });
  await page.getByText('Placed: 3.2 m high, 8 m wide and 7 m deep, with 2 windows.').waitFor();
  await page.waitForFunction(
    () => window.shadecast.map.project([20, 10]).y < document.querySelector('.panel').getBoundingClientRect().top,
  );
  await settled(page);
  await screenshot(page, 'ifc/phone');
  await button(page, 'Place it on the map').tap();
  await page.touchscreen.tap(100, 300);
  await page.getByText('It lies where its file says').tap();
  await page.getByText(/neither a map conversion nor a site/).waitFor();
  assert.deepEqual(page.problems, []);
});
