import { effect } from '@preact/signals';
import { notify, notifyFailure, withdraw } from '../../kit/work/notices';
import { models } from '../../model/scene/models';
import { surface } from '../../model/scene/surface';
import { treeFiles } from '../../model/scene/trees';
import { panel } from '../../model/view/workspace';

/** A file that is listed but casts no shade is reported, whichever panel is open. */
export function reportUnusedLayers(): void {
  effect(() => {
    const { value, pending, error } = surface.value;
    if (pending) return;
    const hidden = value?.hidden.keys().next().value;
    const unread = value?.failures.keys().next().value;
    const ofTown = [...treeFiles.peek(), ...models.peek().map(({ files }) => files)];
    const listed = ofTown.some(([file]) => file === unread) ? 'town' : 'data';
    const action = { label: 'Show the files', run: () => (panel.value = listed) };
    if (error !== undefined) {
      notifyFailure('surface', 'Your own elevation and buildings cast no shade.', error, { standing: true });
    } else if (unread && panel.peek() !== listed) {
      notify('surface', `“${unread.name}” could not be read, so it casts no shade.`, { action, standing: true });
    } else if (hidden) {
      const [lower, upper] = [hidden, value.hidden.get(hidden)!].map(({ name }) => name);
      notify(
        'surface',
        `“${upper}” hides “${lower}”. If one holds heights of buildings or trees, say so under “It holds”.`,
        { action, standing: true },
      );
    } else withdraw('surface');
  });
}
