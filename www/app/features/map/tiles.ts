/** The tiles of the view: how many have come, and a notice while they are late or have failed. */

import { signal } from '@preact/signals';
import type { Fault } from 'shadecast';
import type { ShadeLayer } from 'shadecast/maplibre';
import { elevationAdvice } from '../../kit/text/faults';
import { notify, withdraw, type Action } from '../../kit/work/notices';
import { hasSavedAreas, recoveries, sourceTerrain } from '../../model/scene/source';

/** How long the app waits for elevation before it says that it is slow. */
export const SLOW_MS = 4000;
/** Faults for which one failed tile condemns the source. Waiting for a whole view and its retries would take long. */
const OF_THE_WHOLE_SOURCE: (Fault | undefined)[] = ['offline', 'unreachable', 'timeout'];

/** How many of the tiles that the view needs have arrived. */
export const loading = signal({ loaded: 0, total: 0, failed: 0 });

interface Remedies {
  retry: Action;
  /** The source has failed without ever having given a tile. */
  onNothingDelivered: (cause: unknown) => void;
}

export function followTiles(shade: ShadeLayer, { retry, onNothingDelivered }: Remedies): void {
  /** Whether this source has given any tile. */
  let delivered = false;
  let failing = false;
  let cause: unknown;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function report(slow = false) {
    const { loaded, failed, total } = shade.progress;
    // Tiles that are being asked for again count as failed until they have come.
    const wasFailing = failing;
    failing = failed > 0 || (failing && loaded < total);
    if (wasFailing && !failing) recoveries.value++;
    if (failing && cause) {
      const beyond = hasSavedAreas.value ? ' Beyond your saved areas, the ground is hatched.' : '';
      const text = `Some elevation did not load, so shadows may be missing. ${elevationAdvice(cause)}${beyond}`;
      // Without a network all else fails there too, and one notice says enough.
      if (beyond) ['basemap', 'buildings'].forEach(withdraw);
      notify('tiles', text, { cause, action: retry, standing: true });
    } else if (slow && loaded + failed < total) {
      const text =
        'The elevation is slow to come. Until it does, hatched ground is unknown and shadows may be missing.';
      notify('tiles', text, { standing: true });
    } else withdraw('tiles');
  }

  function update() {
    const [before, now] = [loading.peek(), shade.progress];
    loading.value = now;
    delivered ||= now.loaded > 0;
    // Moving the map asks for other tiles, which is no sign that any are coming.
    const stillWaiting = timer && now.loaded <= before.loaded && now.loaded + now.failed < now.total;
    if (stillWaiting && now.failed === before.failed) return;
    clearTimeout(timer);
    timer = now.loaded + now.failed < now.total ? setTimeout(() => report(true), SLOW_MS) : undefined;
    report();
  }

  // What was learnt of one source says nothing of the next.
  sourceTerrain.subscribe(() => {
    delivered = failing = false;
    cause = undefined;
  });
  shade.on('progress', update);
  shade.on('idle', ({ failed }) => {
    update();
    if (failed > 0 && cause && !delivered) onNothingDelivered(cause);
  });
  shade.on('error', ({ error }) => {
    if (error.code === 'elevation-source') onNothingDelivered(error);
    else if (error.code === 'elevation-tile') {
      cause = error;
      if (!delivered && OF_THE_WHOLE_SOURCE.includes(error.fault)) onNothingDelivered(error);
    } else if (error.code !== 'buildings' && error.code !== 'trees') {
      notify('shade', 'The shade could not be drawn. Reload the page, or try another browser.', { cause: error });
    }
  });
}
