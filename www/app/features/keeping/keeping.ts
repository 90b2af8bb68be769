/** Keeps the scene on the device as it changes, and brings it back on the next visit. All tabs share it. */

import { batch, computed, effect, signal, untracked } from '@preact/signals';
import { codeOf, failed } from '../../kit/text/problems';
import { withProgress } from '../../kit/work/job';
import { notify, withdraw } from '../../kit/work/notices';
import { addLinked, copyOf } from '../../model/scene/linked';
import { planned } from '../../model/scene/planned';
import { SceneActions } from './actions';
import { ShownScene, summaryOf } from './contents';
import { fingerprintOf, keyOf, Overtaken, readScene, writeScene } from './database';
import { damaged, NOTHING, type Contents, type Layer } from './format';
import { keepLink } from './last-link';
import { merge } from './merge';

/** Says why the storage failed, and what will be lost: some files by their `names`, or else the whole scene. */
function troubleWith(error: unknown, names: string[] = []) {
  const what = names.length > 0 ? names.map((name) => `“${name}”`).join(', ') : 'your scene';
  const isFull = (error as Error | undefined)?.name === 'QuotaExceededError';
  const why = isFull
    ? 'is full'
    : codeOf(error) === 'scene-unreadable'
      ? 'holds a scene that this Shadecast cannot read'
      : 'is blocked or out of order';
  return { text: `This browser’s storage ${why}, so ${what} will be gone when you leave or reload.`, cause: error };
}

export class Keeper {
  /** Whether the scene of the last visit is back, or is known not to come. */
  readonly isBack = signal(false);
  /** Why some of the scene is not on the device. */
  readonly trouble = signal<{ text: string; cause: unknown } | undefined>(undefined);
  readonly isKept = computed(
    () => this.#written.value === this.#fingerprint.value && !this.#busy.value && !this.trouble.value,
  );

  /** Whether there is work that is neither on the device nor in a file. */
  readonly needsSaving = computed(() => {
    const { hasWork, contents } = this.#scene;
    return hasWork.value && !this.isKept.value && this.actions.savedAsFile.value !== contents.value;
  });

  readonly #scene: ShownScene;
  readonly #fingerprint = computed(() => fingerprintOf(this.#scene.contents.value));
  /** The fingerprint of what the device holds, or of the last attempt to write. Nothing until it has been read. */
  readonly #written = signal<string | undefined>(undefined);
  /** What the device held when this tab last read or wrote it. Whatever differs from it here is this tab's news. */
  #base = NOTHING;
  readonly #busy = signal(false);
  readonly #tabs = new BroadcastChannel('shadecast-scene');
  /** Another tab has written since this tab last looked. */
  readonly #isBehind = signal(false);

  constructor(readonly actions: SceneActions) {
    this.#scene = actions.scene;
    keepLink(actions.host.link, this.#scene.hasWork);
    void this.#alone(() => this.#comeBack()).then(() => (this.isBack.value = true));
    this.#tabs.onmessage = () => (this.#isBehind.value = true);
    effect(() => {
      if (this.#busy.value || this.#written.value === undefined) return;
      if (this.#isBehind.value) void untracked(() => this.#alone(() => this.#catchUp()));
      else if (this.#written.value !== this.#fingerprint.value)
        void untracked(() => this.#alone(() => this.#publish()));
    });
    this.#warnOfLoss();
  }

  /** Runs one reading or writing at a time. */
  async #alone(work: () => Promise<void>): Promise<void> {
    this.#busy.value = true;
    await work().catch((error: unknown) => (this.trouble.value = troubleWith(error)));
    this.#busy.value = false;
  }

  /** Writes the scene and tells the other tabs. If one of them has written first, this tab catches up instead. */
  async #publish(): Promise<void> {
    try {
      await this.#write();
    } catch (error) {
      if (error instanceof Overtaken) return this.#catchUp(true);
      throw error;
    }
    this.#tabs.postMessage(null);
  }

  /** Rejects with `Overtaken` if another tab has written first. */
  async #write(): Promise<void> {
    const contents = this.#scene.contents.peek();
    this.#written.value = this.#fingerprint.peek();
    const failures = await writeScene(contents);
    this.#base = { ...contents, layers: contents.layers.filter((layer) => !failures.has(layer)) };
    const causes = [...failures.values()];
    if (causes.some((cause) => cause instanceof Overtaken)) throw new Overtaken();
    const names = [...failures.keys()].map(({ files }) => files[0]!.name);
    this.trouble.value = failures.size === 0 ? undefined : troubleWith(causes[0], names);
  }

  /** Takes in what another tab has written. */
  async #catchUp(hasNews = this.#written.peek() !== this.#fingerprint.peek()): Promise<void> {
    this.#isBehind.value = false;
    const before = this.#scene.contents.peek();
    const stored = await readScene();
    hasNews ||= this.#scene.contents.peek() !== before;
    // If the browser has cleared its storage, all that this tab has is news.
    if (!stored) this.#base = NOTHING;
    await this.#restore(stored?.contents ?? NOTHING);
    // Two tabs that each hold what does not fit would otherwise take turns at trying, for ever.
    if (!hasNews && this.trouble.peek()) this.#written.value = this.#fingerprint.peek();
  }

  /** Shows what the device holds, together with this tab's news and whatever comes meanwhile. */
  async #restore(stored: Contents): Promise<void> {
    const { contents, carried, isSingle } = this.#scene;
    let unread: Layer[] = [];
    for (;;) {
      const seen = contents.peek();
      const wanted = merge([this.#base, stored, seen], keyOf, isSingle);
      const readable = { ...wanted, layers: wanted.layers.filter((layer) => !unread.includes(layer)) };
      const opening = withProgress('Opening your scene', (options) => this.#scene.prepare(readable, options));
      const show = await opening.catch((error: unknown) => {
        if (unread.length > 0) throw error;
        const { text, cause } = failed('Your markers from last time could not be opened.', error);
        notify('restore', `${text} They stay on the device.`, { cause });
      });
      if (show && contents.peek() === seen) {
        return batch(() => {
          show();
          carried.value = { ...carried.value, layers: [...carried.value.layers, ...unread] };
          // What is shown also has the settings that the stored scene left out, and those are no news.
          this.#base = fingerprintOf(wanted) === fingerprintOf(stored) ? contents.value : stored;
          this.#written.value = fingerprintOf(this.#base);
        });
      }
      // Only markers are read before they are shown.
      if (!show) unread = stored.layers.filter(({ kind }) => kind === 'markers');
      if (!show && unread.length === 0) throw damaged();
    }
  }

  /** Brings back the scene of the last visit, together with the drawn buildings of the address. */
  async #comeBack(): Promise<void> {
    const isReload = this.actions.host.isOwnAddress();
    const fromAddress = this.#scene.contents.peek();
    const linked = planned.peek().map(copyOf);
    const stored = await readScene();
    if (!stored) return void (this.#written.value = fingerprintOf(NOTHING));
    // The drawn things in an address that this tab wrote are no news, and may be a moment behind the device's. Of those
    // in a link, only the ones that the device lacks are news.
    const outlines = new Set(stored.contents.drawn.features.map(({ geometry }) => JSON.stringify(geometry)));
    const features = fromAddress.drawn.features.filter(
      ({ geometry }) => isReload || outlines.has(JSON.stringify(geometry)),
    );
    this.#base = { ...NOTHING, drawn: { ...NOTHING.drawn, features } };
    await this.#restore(stored.contents);
    if (!isReload) addLinked(linked);

    const summary = summaryOf(stored.contents);
    const action = { label: 'Start afresh', run: () => void this.actions.startAfresh() };
    if (summary && !isReload) notify('scene', `Your scene is back: ${summary}.`, { calm: true, action });
    if (stored.missing.length === 0) return;
    const missing = stored.missing.map((name) => `“${name}”`).join(', ');
    notify('missing', `Not kept on this device, and to be opened again: ${missing}.`);
    this.#written.value = '';
  }

  /** Says so when work is not being kept, and asks before the page is left with work that is nowhere else. */
  #warnOfLoss(): void {
    const { hasWork } = this.#scene;
    effect(() => {
      const trouble = this.trouble.value;
      const action = { label: 'Save the scene as a file', run: () => void this.actions.saveFile() };
      if (!trouble || !hasWork.value) withdraw('storage');
      else notify('storage', trouble.text, { cause: trouble.cause, action, standing: true });
    });
    // A browser keeps no page in its back-and-forward cache that listens for this, so it listens only while it must.
    effect(() => {
      if (!this.needsSaving.value) return;
      const ask = (event: Event) => event.preventDefault();
      addEventListener('beforeunload', ask);
      return () => removeEventListener('beforeunload', ask);
    });
  }
}
