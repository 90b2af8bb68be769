import { Move } from 'lucide-preact';
import { useMap } from '../../kit/map/context';
import { showBounds } from '../../kit/map/frame';
import { lens } from '../../kit/state/lens';
import { codeOf } from '../../kit/text/problems';
import { About } from '../../kit/widgets/About';
import { Field, NumberField, Select, Switch } from '../../kit/widgets/controls';
import { Failure } from '../../kit/widgets/Failure';
import { LayerCard } from '../../kit/widgets/LayerCard';
import { Warnings } from '../../kit/widgets/Warnings';
import { freshAnswer } from '../../kit/work/resource';
import { models, type ModelFile } from '../../model/scene/models';
import { surface } from '../../model/scene/surface';
import { hasMapBuildings } from './lazy';
import { CLOSE_UP, isIfc, takePlace } from './open';
import { placeModel } from './tools';

const UNITS = {
  '': 'Automatic',
  '1.0': 'Metres',
  '0.01': 'Centimetres',
  '0.001': 'Millimetres',
  '0.3048': 'Feet',
  '0.0254': 'Inches',
};

export function ModelLayer({ model }: { model: ModelFile }) {
  const { map } = useMap();
  const [file] = model.files;
  const failure = surface.value.value?.failures.get(file);
  const report = surface.value.value?.reports.get(file);
  const { model: found, warnings = [] } = report ?? {};
  const needsCrs = codeOf(failure) === 'crs-unknown' || !!model.crs.value;
  const doubtsCrs = warnings.some((warning) => warning.includes('its CRS'));
  const follow = () =>
    void freshAnswer(surface).then((built) =>
      showBounds(map, built?.reports.get(file) ?? {}, isIfc(file) ? CLOSE_UP : undefined),
    );
  function setCrs(crs: string) {
    model.crs.value = crs;
    follow();
  }
  const ownPlace = lens(
    () => model.ownPlace.value,
    (isOn) => {
      if (!isOn) takePlace(model, found?.middle);
      model.ownPlace.value = isOn;
      follow();
    },
  );
  const isByHand = isIfc(file) ? !ownPlace.value : !needsCrs && (found ? !found.isLocated : failure !== undefined);
  return (
    <LayerCard name={file.name} remove={() => (models.value = models.value.filter((other) => other !== model))}>
      {(needsCrs || doubtsCrs) && (
        <Field label="Its CRS">
          <input
            placeholder="EPSG:7415"
            defaultValue={model.crs.value}
            onChange={(event) => setCrs(event.currentTarget.value)}
          />
        </Field>
      )}
      {found && (
        <p class="note">
          Placed: {found.summary}.
          {found.isLocated &&
            hasMapBuildings.value &&
            ' The basemap’s stand there too, unless you turn them off under Data.'}
        </p>
      )}
      {isIfc(file) && <Switch label="It lies where its file says" value={ownPlace} />}
      {isByHand && <Placing model={model} />}
      {isIfc(file) && !isByHand && <NumberField label="Raise, m" value={model.raise} min={-1000} max={1000} />}
      {!!found?.windows.length && <Switch label="Study its windows" value={model.windows} />}
      <Switch label="It stands already" value={model.existing} />
      <Warnings list={warnings} />
      <Failure what="It casts no shade." error={failure} />
      {found && (
        <About
          files={model.files}
          options={{ crs: model.crs.value.trim() || undefined }}
          report={report}
          told={[' high', 'say where it stands']}
        />
      )}
    </LayerCard>
  );
}

function Placing({ model }: { model: ModelFile }) {
  const unit = lens(
    () => (Object.keys(UNITS).find((text) => Number(text) === model.scale.value) ?? '') as keyof typeof UNITS,
    (text) => (model.scale.value = Number(text) || null),
  );
  return (
    <>
      <div class="row">
        <NumberField label="Turn, degrees" value={model.turn} min={-360} max={360} />
        <NumberField label="Raise, m" value={model.raise} min={-1000} max={1000} />
      </div>
      <div class="row">
        <Select label="Its unit" value={unit} options={UNITS} />
        {!isIfc(model.files[0]) && <Select label="Up is its" value={model.up} options={{ y: 'Y axis', z: 'Z axis' }} />}
      </div>
      <button class="button" onClick={() => placeModel(model)}>
        <Move size={16} /> Place it on the map
      </button>
    </>
  );
}
