/** The switch between before, after and the difference. It shows while there is a proposal. */

import { computed, signal } from '@preact/signals';
import { Segmented } from '../../kit/widgets/controls';
import { showing } from '../../model/scene/proposal';
import { surface } from '../../model/scene/surface';
import { recording, tool } from '../../model/view/workspace';

export const [LOST, GAINED] = ['#e6194b', '#12a36b'];

/** The greatest difference in view, as text: empty for one moment's shade, and null while it is being worked out. */
export const differenceKey = signal<string | null>(null);

/** The surface before and after the proposal, if there is one. */
export const sides = computed(() => {
  const { before, after } = surface.value.value?.scene ?? {};
  return before && after && before !== after ? { before, after } : undefined;
});

export function Comparison() {
  if (!sides.value || tool.value) return null;
  const most = differenceKey.value;
  return (
    <div class="comparison card" inert={recording.value}>
      <Segmented
        label="Proposal"
        value={showing}
        options={{ before: 'Before', after: 'After', difference: 'Difference' }}
      />
      {showing.value === 'difference' && (
        <p class="note" role="status" aria-label="Difference">
          {most === null ? (
            'Comparing…'
          ) : (
            <>
              <i style={{ background: LOST }} /> {most ? 'Less sun' : 'New shadow'} <i style={{ background: GAINED }} />{' '}
              {most ? `More sun, by up to ${most}` : 'New sun'}
            </>
          )}
        </p>
      )}
    </div>
  );
}
