import { effect } from '@preact/signals';
import { notify, withdraw } from '../kit/work/notices';
import { mode } from '../model/question/mode';
import { outage } from '../model/scene/source';
import { SAMPLE, SAMPLE_PLACE } from '../model/settings/config';
import { welcomed } from '../model/settings/preferences';
import { panel } from '../model/view/workspace';

/** Tells a newcomer how to read the map, once. It makes way for the first panel that they open. */
export function welcome(elevationId: string, openSampleTown: () => void): void {
  if (welcomed.value || mode.value !== 'shade') return;
  welcomed.value = true;
  const where = elevationId === SAMPLE.id ? `This is the built-in sample, ${SAMPLE_PLACE}. ` : '';
  const text = `${where}Dark ground is in shade. Drag the time below to move the sun, or pick a place on the map.`;
  // The sample has no buildings, and neither has a map without a network.
  const isOnSample = elevationId === SAMPLE.id || !!outage.value;
  const action = isOnSample ? [{ label: 'Open the sample town', run: openSampleTown }] : [];
  notify('welcome', text, { calm: true, action });
  const first = panel.value;
  effect(() => void ((panel.value !== first || mode.value !== 'shade') && withdraw('welcome')));
}
