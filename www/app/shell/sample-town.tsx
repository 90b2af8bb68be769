/** The invented town of the manual's guides. It is a saved scene beside the page, which is fetched when it is wanted. */

import { withProgress } from '../kit/work/job';
import { notify, withdraw } from '../kit/work/notices';
import { panel } from '../model/view/workspace';
import type { Running } from './start';

const SCENE = 'sample-town.shadecast';
const FILES = 'sample-town.zip';
const TOPIC = 'sample town';

type Opener = Pick<Running, 'keeper'>;

export async function openSampleTown({ keeper }: Opener): Promise<void> {
  withdraw(TOPIC);
  try {
    const file = await withProgress('Fetching the sample town', async ({ signal }) => {
      const response = await fetch(SCENE, { signal });
      if (!response.ok) throw new Error(`The server answered ${response.status}.`);
      return new File([await response.blob()], SCENE);
    });
    if (!file || !(await keeper.actions.openFile(file))) return;
    // A scene opens on its list of layers, which would hide the town.
    panel.value = null;
    notify(TOPIC, 'This town is invented. Click a wall or a roof to see its sun.', { calm: true });
  } catch (error) {
    const action = { label: 'Try again', run: () => void openSampleTown({ keeper }) };
    notify(TOPIC, 'The sample town did not open. Check your connection.', { cause: error, action });
  }
}

export function SampleTownButtons({ keeper }: Opener) {
  return (
    <div class="row">
      <button class="button" onClick={() => void openSampleTown({ keeper })}>
        Sample town
      </button>
      <a class="button" href={FILES} download>
        Its files, as ZIP
      </a>
    </div>
  );
}
