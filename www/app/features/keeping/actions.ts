/** What the person does with a whole scene. */

import { signal, type ReadonlySignal } from '@preact/signals';
import { fileName, instantName, stemOf } from '../../kit/text/names';
import { withProgress } from '../../kit/work/job';
import { notify, notifyFailure, withdraw } from '../../kit/work/notices';
import { onDemand } from '../../kit/work/on-demand';
import { save } from '../../kit/work/save';
import { pin } from '../../model/question/pin';
import { finishTool } from '../../model/view/workspace';
import { ShownScene, summaryOf } from './contents';
import { keyOf } from './database';
import { NOTHING, type Contents } from './format';
import { merge } from './merge';

/** What a scene needs of the rest of the app. */
export interface SceneHost {
  /** The share link as a scene stores it: without the `#`, and without the drawn things that the scene holds itself. */
  link: ReadonlySignal<string>;
  goToLink: (link: string) => void;
  /** The id or the address of the elevation source. A link names it only if it is not this site's first. */
  elevation: () => string;
  /** Whether the app wrote the address in this tab, so that it was not pasted or followed. */
  isOwnAddress: () => boolean;
  /** Forgets what is asked of a scene but is none of its parts, such as the pin. */
  forgetQuestions: () => void;
}

/** The topics of notices that speak of what a scene holds, and so end with that scene. */
const ABOUT_CONTENTS = ['unknown', 'linked', 'restore', 'missing', 'study', 'removed'];

const archive = () => onDemand(import('./archive'), 'scene files');

/** A file is named after the pin, or else the scene's first thing, and after the moment of saving. */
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

export class SceneActions {
  /** What was last saved as a file. */
  readonly savedAsFile = signal<Contents | undefined>(undefined);

  constructor(
    readonly scene: ShownScene,
    readonly host: SceneHost,
  ) {}

  async saveFile(): Promise<void> {
    const contents = this.scene.contents.value;
    const setting = { link: this.host.link.value, elevation: this.host.elevation() };
    withdraw('export');
    try {
      const file = await withProgress('Saving the scene', async (options) =>
        (await archive()).writeArchive(contents, setting, options),
      );
      if (!file) return;
      save(nameOf(contents, 'scene', 'shadecast'), file);
      this.savedAsFile.value = contents;
    } catch (error) {
      notifyFailure('export', 'The scene was not saved.', error);
    }
  }

  exportDrawn(): void {
    const contents = this.scene.contents.value;
    const text = `${JSON.stringify(contents.drawn)}\n`;
    save(nameOf(contents, 'drawn', 'geojson'), new Blob([text], { type: 'application/geo+json' }));
  }

  /** Resolves to false if it is cancelled, and rejects if the file is damaged or too new. The old scene then stays. */
  async openFile(file: File): Promise<boolean> {
    const opened = await withProgress(`Reading ${file.name}`, async (options) => {
      const { contents, link } = await (await archive()).readArchive(file, options);
      return { link, show: await this.scene.prepare(contents, options) };
    });
    if (!opened) return false;
    this.#replace(opened.show, opened.link, `“${file.name}” is now the scene.`);
    const { drawn, layers } = this.scene.carried.value;
    if (drawn.features.length + layers.length === 0) return true;
    notify(
      'unknown',
      'Some things in this scene are not known to this Shadecast. They cast no shade here, but stay in the scene when you save it.',
    );
    return true;
  }

  /** Takes back the change from `before` to `after`, and keeps all later ones. */
  async putBack(before: Contents, after: Contents): Promise<void> {
    const wanted = merge([after, before, this.scene.contents.peek()], keyOf, this.scene.isSingle);
    (await withProgress('Putting it back', (options) => this.scene.prepare(wanted, options)))?.();
  }

  async startAfresh(): Promise<void> {
    const showNothing = await this.scene.prepare(NOTHING);
    const empty = () => {
      showNothing();
      this.host.forgetQuestions();
    };
    this.#replace(empty, undefined, 'The scene is empty.');
  }

  /** Shows another scene, and says `news`. If the person had work in the old scene, the notice offers the way back. */
  #replace(show: () => void, link: string | undefined, news: string): void {
    const before = this.scene.contents.value;
    const linkBefore = this.host.link.value;
    const hadWork = this.scene.hasWork.value;
    show();
    if (link) this.host.goToLink(link);
    // A tool that is still in hand was taken up for the old scene.
    finishTool('data');
    ABOUT_CONTENTS.forEach(withdraw);
    if (!hadWork) return withdraw('scene');

    const undo = () =>
      void withProgress('Putting the scene back', (options) => this.scene.prepare(before, options)).then(
        (showAgain) => showAgain && this.#replace(showAgain, linkBefore, 'The earlier scene is back.'),
        (error: unknown) =>
          notifyFailure('scene', 'The earlier scene could not be put back.', error, {
            action: { label: 'Try again', run: undo },
          }),
      );
    notify('scene', `${news} Gone from it: ${summaryOf(before)}.`, {
      calm: true,
      action: { label: 'Undo', run: undo },
    });
  }
}
