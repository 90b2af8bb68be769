/** What went wrong with a file or an answer, in plain words. Errors are told apart by their codes. */

import type { ShadecastError } from 'shadecast';

const NO_ELEVATION = 'Some elevation did not load. Check your connection, then try again.';

const WORDS: Record<string, string> = {
  'elevation-source': NO_ELEVATION,
  'elevation-tile': NO_ELEVATION,
  buildings: 'Some buildings did not load. Check your connection, or turn off the basemap’s buildings under Data.',
  trees: 'Some trees did not load. Check your connection, or turn off the worldwide trees under Data.',
  streets: 'The basemap’s streets did not load. Check your connection, then try again.',
  'no-ground': 'The elevation source has no data there. Choose another under Map.',
  'too-many-tiles': 'It needs too much elevation at once. Choose a smaller area, or lower the markers’ “Terrain zoom”.',
  'answers-not-loaded':
    'The part of the app that works out answers did not load. Check your connection, then try again.',
  'readers-not-loaded': 'The part of the app that reads files did not load. Check your connection, then try again.',
  'crs-unknown': 'It does not say where on earth it lies, in a way that is known here. Enter its CRS.',
};

/** Unless a server is to blame, errors with these codes name a file and its flaw, in words meant for the person. */
const ABOUT_A_FILE = [
  'file-unreadable',
  'buildings',
  'trees',
  'streets',
  'elevation-source',
  'unit-unknown',
  'layer-unknown',
  'encoding',
  'columns',
];
/** Errors with these codes are in words for the person too, but name only the cause. */
const PLAIN = ['out-of-range', 'scene-unreadable', 'no-way', 'no-buildings'];

/** An error's message as a sentence. */
export function reasonOf(error: unknown): string {
  const text = (error instanceof Error ? error.message : String(error)).trim();
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? '' : '.');
}

export const codeOf = (error: unknown): string => (error as ShadecastError | undefined)?.code ?? '';

const isAboutAFile = (error: unknown) => ABOUT_A_FILE.includes(codeOf(error)) && !(error as ShadecastError).fault;

/** The cause and the remedy, and the error itself if its own words would add something. */
function explain(error: unknown): { text: string; cause?: unknown } {
  const code = codeOf(error);
  if (PLAIN.includes(code)) return { text: reasonOf(error) };
  if (code === 'file-too-large') {
    const limit = (error as { limit: number }).limit.toLocaleString('en');
    return { text: `It is larger than ${limit} MB. Cut it down to the area that you need.` };
  }
  const otherwise = 'Try again. If that fails too, the device may be short of memory: use a smaller file or area.';
  return { text: WORDS[code] ?? otherwise, cause: error };
}

/** As `explain`, after a sentence that says what failed. */
export function failed(what: string, error: unknown): { text: string; cause?: unknown } {
  if (isAboutAFile(error)) return { text: reasonOf(error) };
  const { text, cause } = explain(error);
  return { text: `${what} ${text}`, cause };
}
