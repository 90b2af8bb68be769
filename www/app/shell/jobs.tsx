/** The ways into roofs, facades, streets and walks, whose own code loads on demand. */

import { Footprints, SolarPanel } from 'lucide-preact';
import { wanted, type Job } from '../features/results/state';
import { planWalk, walkEnd } from '../features/walk/state';
import { LayerCard } from '../kit/widgets/LayerCard';
import { survey, type Survey } from '../model/question/survey';
import { streetFile } from '../model/scene/streets';
import { isNear } from '../model/view/view';
import { panel } from '../model/view/workspace';

/** In the panel of data. */
export function JobButtons() {
  const name = streetFile.value?.files[0]?.name;
  return (
    <>
      {name && (
        <LayerCard name={name} remove={() => (streetFile.value = null)}>
          <p class="note">Streets, in place of the basemap’s.</p>
        </LayerCard>
      )}
      <button class="button" onClick={() => (panel.value = 'results')}>
        <SolarPanel size={16} /> Roofs, facades, streets
      </button>
      <button class="button" onClick={() => (walkEnd.value ? (panel.value = 'walk') : planWalk())}>
        <Footprints size={16} /> The shady walk
      </button>
    </>
  );
}

/** In the place's panel. */
export function JobsAtPlace({ place: { standsOn, position, facing = 0 } }: Survey) {
  // A window lies just outside its building.
  const inward = standsOn.kind === 'wall' ? -3e-6 : 0;
  const [turn, squeeze] = [(facing * Math.PI) / 180, Math.cos((position.lat * Math.PI) / 180)];
  const at = { lng: position.lng + (inward * Math.sin(turn)) / squeeze, lat: position.lat + inward * Math.cos(turn) };
  // While a new pin is being traced, this is still the place before it.
  const offer = (job: Job, label: string) => (
    <button class="button" disabled={survey.value.pending} onClick={() => (wanted.value = { job, at })}>
      {label}
    </button>
  );
  if (!isNear.value) return null;
  return (
    <div class="row">
      {standsOn.kind !== 'ground' && offer('roofs', 'Solar roof')}
      {['roof', 'wall'].includes(standsOn.kind) && offer('facades', 'Facades')}
      <button class="button" disabled={survey.value.pending} onClick={() => planWalk(position)}>
        Walk from here
      </button>
    </div>
  );
}
