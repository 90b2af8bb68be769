import { signal } from '@preact/signals';
import type { FunctionComponent } from 'preact';
import { expectPanel } from '../kit/map/frame';
import { notify } from '../kit/work/notices';
import { panel } from '../model/view/workspace';

/** A panel whose code is fetched when it is first opened. */
export function lazyPanel<Props extends object>(
  load: () => Promise<FunctionComponent<Props>>,
): FunctionComponent<Props> {
  const loaded = signal<FunctionComponent<Props> | null>(null);
  return function Lazy(props) {
    const Loaded = loaded.value;
    if (Loaded) return <Loaded {...props} />;
    const arrival = load().then(
      (component) => (loaded.value = component),
      (cause: unknown) => {
        panel.value = null;
        notify('tool', 'This tool did not load. Check the connection, and reload the page.', { cause });
      },
    );
    expectPanel(arrival);
    return null;
  };
}
