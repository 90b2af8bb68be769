/** What a person does in the app, as steps of a test. */

import { BlobReader, BlobWriter, TextWriter, ZipReader, ZipWriter } from '@zip.js/zip.js';
import { button, openFiles } from './app.mjs';

export const region = (page, name) => page.getByRole('region', { name, exact: true });
export const radio = (page, name) => page.getByRole('radio', { name, exact: true });
export const isKept = (page) => page.getByText(/^Kept in this browser/).waitFor();

export async function showData(page) {
  if (!(await region(page, 'Data').isVisible())) await button(page, 'Data').click();
}

/** Opens files, given by name and content, from the Data panel. */
export async function openInData(page, files) {
  await showData(page);
  await openFiles(page, files);
}

/** Drags files from a disk onto the map, as a mouse does. */
export async function drop(page, paths) {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: paths, dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await session.send('Input.dispatchDragEvent', { type, x: 600, y: 300, data });
  }
}

/** Pins a place through the search box, and waits for its panel. */
export async function searchFor(page, lat, lng) {
  const box = page.getByRole('combobox', { name: /Search/ });
  await box.fill(`${lat}, ${lng}`);
  await box.press('Enter');
  await page.waitForURL((url) => new URLSearchParams(url.hash.slice(1)).get('pin') === `${lat}/${lng}`);
}

/** A scene file with this manifest, and these members by their paths. */
export async function zipOf(manifest, members = {}) {
  const archive = new ZipWriter(new BlobWriter(), { useWebWorkers: false });
  for (const [path, content] of Object.entries({ 'scene.json': JSON.stringify(manifest), ...members })) {
    await archive.add(path, new BlobReader(new Blob([content])));
  }
  return (await archive.close()).arrayBuffer();
}

/** The members of a scene file as text, by their paths. */
export async function membersIn({ bytes }) {
  const entries = await new ZipReader(new BlobReader(new Blob([bytes])), { useWebWorkers: false }).getEntries();
  const read = async (entry) => [entry.filename, await entry.getData(new TextWriter())];
  return Object.fromEntries(await Promise.all(entries.map(read)));
}

export const manifestIn = async (file) => JSON.parse((await membersIn(file))['scene.json']);
