/** What the person does with a whole scene. */

import { signal } from '@preact/signals';
import type { Map as MapLibreMap } from 'maplibre-gl';
import { fileName, instantName, stemOf } from '../data/names';
import { failed } from '../data/problems';
import { withProgress } from '../state/job';
import { fragment, goToLink, withoutDrawn } from '../state/link';
import { notify, withdraw } from '../state/notices';
import { panel, pin, setPin, setTarget, targetSnaps } from '../state/store';
import { save } from '../ui/save';
import { carried, contents, hasWork, prepare, summaryOf } from './contents';
import { NOTHING, type Contents } from './format';

/** What was last saved as a file. */
export const savedAsFile = signal<Contents | undefined>(undefined);

/** The link as a scene stores it. The scene holds its drawn things itself. */
export const sceneLink = () => withoutDrawn(fragment.value).slice(1);

const archive = () =>
  import('./archive').catch((cause: unknown) => {
    throw Object.assign(new Error('The module for scene files did not load.', { cause }), {
      code: 'readers-not-loaded',
    });
  });

/** After the pin, or else the first thing in it, and the moment of saving. */
function nameOf({ drawn, layers }: Contents, what: string, ending: string): string {
  const first = pin.value?.name ?? (drawn.features[0]?.properties?.name as unknown) ?? layers[0]?.files[0]?.name;
  const seconds = String(new Date().getUTCSeconds()).padStart(2, '0');
  return fileName(
    ending,
    what,
    typeof first === 'string' && stemOf(first),
    instantName(Date.now()).replace('Z', `${seconds}Z`),
  );
}

export async function saveSceneFile(): Promise<void> {
  const [scene, link] = [contents.value, sceneLink()];
  withdraw('export');
  try {
    const file = await withProgress('Saving the scene', async (options) =>
      (await archive()).writeArchive(scene, link, options),
    );
    if (!file) return;
    save(nameOf(scene, 'scene', 'shadecast'), file);
    savedAsFile.value = scene;
  } catch (error) {
    const { text, cause } = failed('The scene was not saved.', error);
    notify('export', text, { cause });
  }
}

export function exportDrawn(): void {
  const text = `${JSON.stringify(contents.value.drawn)}\n`;
  save(nameOf(contents.value, 'drawn', 'geojson'), new Blob([text], { type: 'application/geo+json' }));
}

/** Shows another scene. If the person had work in this one, a notice offers the way back. */
function replace(map: MapLibreMap, show: () => void, link: string | undefined, what: string): void {
  const [before, linkBefore, hadWork] = [contents.value, sceneLink(), hasWork.value];
  show();
  if (link) goToLink(map, `#${link}`);
  panel.value = 'data';
  const undo = () =>
    void withProgress('Putting the scene back', (options) => prepare(before, options)).then(
      (showAgain) => showAgain && replace(map, showAgain, linkBefore, 'The earlier scene is back.'),
      (error: unknown) => {
        const { text, cause } = failed('The earlier scene could not be put back.', error);
        notify('scene', text, { cause, action: { label: 'Try again', run: undo } });
      },
    );
  if (!hadWork) return withdraw('scene');
  notify('scene', `${what} Gone from it: ${summaryOf(before)}.`, { calm: true, action: { label: 'Undo', run: undo } });
}

/** Rejects if the file is damaged or too new. The scene that was shown then stays. */
export async function openSceneFile(map: MapLibreMap, file: File): Promise<void> {
  const opened = await withProgress(`Reading ${file.name}`, async (options) => {
    const { contents, link } = await (await archive()).readArchive(file, options);
    return { link, show: await prepare(contents, options) };
  });
  if (!opened) return;
  replace(map, opened.show, opened.link, `“${file.name}” is now the scene.`);
  const { drawn, layers } = carried.value;
  if (drawn.features.length + layers.length === 0) return withdraw('unknown');
  notify(
    'unknown',
    'Some things in this scene are not known to this Shadecast. They cast no shade here, but stay in the scene when you save it.',
  );
}

export async function clearScene(map: MapLibreMap): Promise<void> {
  const show = await prepare(NOTHING);
  function empty() {
    show();
    setPin(null);
    setTarget(null);
    targetSnaps.value = true;
  }
  replace(map, empty, undefined, 'The scene is empty.');
}
