/** Following the manual's guides, and holding their words against what the app shows. */

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { BlobReader, Uint8ArrayWriter, ZipReader } from '@zip.js/zip.js';
import { button, settled } from './app.mjs';
import { output, repo } from './folders.mjs';

/** Whether this run is for `scripts/make-pictures.py`. The window is then larger, and pictures are kept. */
const FOR_PICTURES = !!process.env.SHADECAST_PICTURES;

export const WINDOW = FOR_PICTURES ? { width: 1180, height: 760 } : { width: 900, height: 560 };

const oneLine = (text) => text.replaceAll(/\s+/g, ' ').trim();

export function guide(name) {
  const source = readFileSync(repo('docs/guides', `${name}.md`), 'utf8');
  const text = oneLine(source);
  /** Gives the words back, if the guide has them. */
  const has = (words) => (assert.ok(text.includes(words), `${name}.md does not say “${words}”`), words);
  return {
    has,
    block: (language) => new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 's').exec(source)[1],
    /** Presses the button that the guide names in bold. */
    press: (page, label) => (has(`**${label}**`), button(page, label).click()),
    /** Waits until a part of the page shows words that the guide quotes. */
    async sees(part, words) {
      try {
        await part.filter({ hasText: has(words) }).waitFor();
      } catch (cause) {
        assert.fail(`${cause.message}\nThe page has: ${await part.allInnerTexts()}`);
      }
    },
    /** Keeps the guide's picture, with the map at a `camera` if one is given. */
    async picture(page, title, camera) {
      has(`pictures/${title}.webp`);
      if (!FOR_PICTURES) return;
      if (camera) await page.evaluate((to) => void window.shadecast.map.jumpTo(to), camera);
      await page.locator('[aria-busy=true], .notice.job').first().waitFor({ state: 'detached' });
      if (await page.evaluate(() => !!window.shadecast?.map)) await settled(page);
      await page.screenshot({ path: output('guides', `${title}.png`) });
    },
  };
}

/** The members of `sample-town.zip`, by their names. */
export async function townFiles(bytes = readFileSync(repo('www/app/public/sample-town.zip'))) {
  const entries = await new ZipReader(new BlobReader(new Blob([bytes])), { useWebWorkers: false }).getEntries();
  const read = async (entry) => [entry.filename.split('/').pop(), await entry.getData(new Uint8ArrayWriter())];
  return Object.fromEntries(await Promise.all(entries.map(read)));
}

/** Types a date, and perhaps a time, into the clock's panel. */
export async function setClock(page, date, time) {
  await page.locator('.clock').click();
  await page.getByLabel('Date', { exact: true }).fill(date);
  if (time) await page.getByRole('textbox', { name: 'Time', exact: true }).fill(time);
  await page.locator('.clock').click();
}

/** Clicks a place on the ground. */
export async function clickAt(page, lng, lat) {
  const { x, y } = await page.evaluate((at) => window.shadecast.map.project(at), [lng, lat]);
  await page.mouse.click(x, y);
}
