/** Undo for every removal. It brings back what that removal took, and leaves whatever was done since. */

import type { SceneActions } from '../features/keeping/actions';
import { notices, notify, notifyFailure } from '../kit/work/notices';
import { panel } from '../model/view/workspace';
import { openLink, sceneLink } from './link';

const fields = () => new Set(sceneLink.peek().split('&'));
const nameOf = (field: string) => field.split('=')[0];

export const removingFrom = (actions: SceneActions) => (name: string, remove: () => void) => {
  const { contents } = actions.scene;
  const before = { contents: contents.peek(), fields: fields(), panel: panel.peek() };
  const earlier = notices.peek().find(({ topic }) => topic === 'removed');
  remove();
  const [after, left] = [contents.peek(), fields()];
  const lost = [...before.fields].filter((field) => !left.has(field));

  async function undo() {
    if (after !== before.contents) await actions.putBack(before.contents, after);
    const kept = [...fields()].filter((field) => !lost.map(nameOf).includes(nameOf(field)));
    if (lost.length > 0) openLink(`#${[...kept, ...lost].join('&')}`);
    panel.value ??= before.panel;
    if (earlier) notify(earlier.topic, earlier.text, earlier);
  }
  const run = () => void undo().catch((error: unknown) => notifyFailure('removed', 'It could not be put back.', error));
  notify('removed', `Removed: ${name}.`, { calm: true, action: { label: 'Undo', run } });
};
