/** Keeps the scene on the device as it changes, and brings it back on the next visit. All tabs share it. */

import { batch, computed, effect, signal, untracked } from '@preact/signals';
import type { Map as MapLibreMap } from 'maplibre-gl';
import { codeOf, failed } from '../data/problems';
import { withProgress } from '../state/job';
import { fragment, isOwnAddress } from '../state/link';
import { notify, withdraw } from '../state/notices';
import { pin } from '../state/store';
import { planned } from '../surface/planned';
import { clearScene, savedAsFile, saveSceneFile, sceneLink } from './actions';
import { carried, contents, hasWork, isSingle, prepare, summaryOf } from './contents';
import { fingerprintOf, keyOf, Overtaken, readScene, writeScene } from './database';
import { damaged, NOTHING, type Contents, type Layer } from './format';
import { addLinked, copyOf } from './linked';
import { merge } from './merge';
import { followProposal } from './proposal';

/** The view, the time and the pin are needed before the map is made, so they are where they can be read at once. */
const LINK_KEY = 'shadecast.scene.link';
const LINK_DELAY_MS = 250;

/** The fingerprint of what the device holds, or of the last attempt to write. Nothing until it has been read. */
const written = signal<string | undefined>(undefined);
/** What the device held when this tab last read or wrote it. Whatever differs from it here is this tab's news. */
let base = NOTHING;
const busy = signal(false);
/** Why some of the scene is not on the device. */
export const trouble = signal<{ text: string; cause: unknown } | undefined>(undefined);

const fingerprint = computed(() => fingerprintOf(contents.value));
export const isKept = computed(() => written.value === fingerprint.value && !busy.value && !trouble.value);

/** An address without a fragment goes on where the last visit ended. Call this before the address is read. */
export function resumeAddress(): void {
  try {
    const link = localStorage.getItem(LINK_KEY);
    if (link && !location.hash) history.replaceState(null, '', `#${link}`);
  } catch {
    // Storage is blocked, which is said once there is something to lose.
  }
}

function keepLink(): void {
  const write = () => {
    try {
      if (hasWork.value || pin.value) localStorage.setItem(LINK_KEY, sceneLink());
      else localStorage.removeItem(LINK_KEY);
    } catch {
      // The address holds all of it too.
    }
  };
  effect(() => {
    void [fragment.value, hasWork.value];
    const timer = setTimeout(write, LINK_DELAY_MS);
    return () => clearTimeout(timer);
  });
  addEventListener('pagehide', write);
}

function report(error: unknown, names: string[] = []): void {
  const what = names.length > 0 ? names.map((name) => `“${name}”`).join(', ') : 'your scene';
  const isFull = (error as Error | undefined)?.name === 'QuotaExceededError';
  const why = isFull
    ? 'is full'
    : codeOf(error) === 'scene-unreadable'
      ? 'holds a scene that this Shadecast cannot read'
      : 'is blocked or out of order';
  trouble.value = {
    text: `This browser’s storage ${why}, so ${what} will be gone when you leave or reload.`,
    cause: error,
  };
}

/** Runs one reading or writing at a time. */
async function alone(work: () => Promise<void>): Promise<void> {
  busy.value = true;
  await work().catch(report);
  busy.value = false;
}

/** Rejects with `Overtaken` if another tab has written first. */
async function write(): Promise<void> {
  const scene = contents.peek();
  written.value = fingerprint.peek();
  const failures = await writeScene(scene);
  base = { ...scene, layers: scene.layers.filter((layer) => !failures.has(layer)) };
  const causes = [...failures.values()];
  if (causes.some((cause) => cause instanceof Overtaken)) throw new Overtaken();
  if (failures.size === 0) trouble.value = undefined;
  else
    report(
      causes[0],
      [...failures.keys()].map(({ files }) => files[0]!.name),
    );
}

/** Shows what the device holds, together with this tab's news and whatever comes meanwhile. */
async function restore(stored: Contents): Promise<void> {
  let unread: Layer[] = [];
  for (;;) {
    const seen = contents.peek();
    const wanted = merge([base, stored, seen], keyOf, isSingle);
    const readable = { ...wanted, layers: wanted.layers.filter((layer) => !unread.includes(layer)) };
    const opening = withProgress('Opening your scene', (options) => prepare(readable, options));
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
        base = fingerprintOf(wanted) === fingerprintOf(stored) ? contents.value : stored;
        written.value = fingerprintOf(base);
      });
    }
    // Only markers are read before they are shown.
    if (!show) unread = stored.layers.filter(({ kind }) => kind === 'markers');
    if (!show && unread.length === 0) throw damaged();
  }
}

async function comeBack(map: MapLibreMap): Promise<void> {
  const [isReload, fromAddress, linked] = [isOwnAddress(), contents.peek(), planned.peek().map(copyOf)];
  const stored = await readScene();
  if (!stored) return void (written.value = fingerprintOf(NOTHING));
  // The drawn things in an address that this tab wrote are no news, and may be a moment behind the device's. Of those
  // in a link, only the ones that the device lacks are.
  const outlines = new Set(stored.contents.drawn.features.map(({ geometry }) => JSON.stringify(geometry)));
  const features = fromAddress.drawn.features.filter(
    ({ geometry }) => isReload || outlines.has(JSON.stringify(geometry)),
  );
  base = { ...NOTHING, drawn: { ...NOTHING.drawn, features } };
  await restore(stored.contents);
  if (!isReload) addLinked(linked);
  const [summary, missing] = [summaryOf(stored.contents), stored.missing.map((name) => `“${name}”`).join(', ')];
  const action = { label: 'Start afresh', run: () => void clearScene(map) };
  if (summary && !isReload) notify('scene', `Your scene is back: ${summary}.`, { calm: true, action });
  if (!missing) return;
  notify('missing', `Not kept on this device, and to be opened again: ${missing}.`);
  written.value = '';
}

export function keepScene(map: MapLibreMap): void {
  keepLink();
  const isBack = signal(false);
  followProposal(isBack);
  void alone(() => comeBack(map)).then(() => (isBack.value = true));

  const tabs = new BroadcastChannel('shadecast-scene');
  /** Another tab has written since this one last looked. */
  const isBehind = signal(false);
  tabs.onmessage = () => (isBehind.value = true);
  async function catchUp(hasNews = written.peek() !== fingerprint.peek()) {
    isBehind.value = false;
    const [before, stored] = [contents.peek(), await readScene()];
    hasNews ||= contents.peek() !== before;
    // If the browser has cleared its storage, all that this tab has is news.
    if (!stored) base = NOTHING;
    await restore(stored?.contents ?? NOTHING);
    // Two tabs that each hold what does not fit would otherwise take turns at trying, for ever.
    if (!hasNews && trouble.peek()) written.value = fingerprint.peek();
  }
  const publish = () =>
    write().then(
      () => tabs.postMessage(null),
      (error: unknown) => (error instanceof Overtaken ? catchUp(true) : report(error)),
    );
  effect(() => {
    if (busy.value || written.value === undefined) return;
    if (isBehind.value) void untracked(() => alone(catchUp));
    else if (written.value !== fingerprint.value) void untracked(() => alone(publish));
  });

  effect(() => {
    const action = { label: 'Save the scene as a file', run: () => void saveSceneFile() };
    if (!trouble.value || !hasWork.value) withdraw('storage');
    else notify('storage', trouble.value.text, { cause: trouble.value.cause, action, standing: true });
  });
  // A browser keeps no page in its back-and-forward cache that listens for this, so it listens only while it must.
  effect(() => {
    if (!hasWork.value || isKept.value || savedAsFile.value === contents.value) return;
    const ask = (event: Event) => event.preventDefault();
    addEventListener('beforeunload', ask);
    return () => removeEventListener('beforeunload', ask);
  });
}
