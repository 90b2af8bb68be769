import { useSignal } from '@preact/signals';
import { CloudOff } from 'lucide-preact';
import { Field, Segmented, Switch } from '../../kit/widgets/controls';
import { Panel } from '../../kit/widgets/Panel';
import { shownBody } from '../../model/question/mode';
import { config } from '../../model/settings/config';
import { highContrast, highQuality, sunLines, theme } from '../../model/settings/preferences';
import { basemap, basemapId, RELIEF } from '../../model/view/basemap';
import { shadeOpacity, terrain3d } from '../../model/view/view';
import { openOnTop } from '../../model/view/workspace';
import { belowSeaLevel, elevationId, globe, plainShade, shadeColor } from './choices';
import { chosenElevation, elevations } from './elevation';

export function SettingsPanel() {
  return (
    <Panel title="Map">
      <Field label="Basemap">
        <select value={basemap.value?.id ?? RELIEF} onChange={(event) => (basemapId.value = event.currentTarget.value)}>
          {[...config.value.basemaps, { id: RELIEF, name: 'Relief only' }].map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </select>
      </Field>
      <ElevationField />
      <button class="button" onClick={() => openOnTop('offline')}>
        <CloudOff size={16} /> Use offline
      </button>
      <div class="row">
        <Field label="Shade colour">
          <input
            type="color"
            value={shadeColor.value}
            onInput={(event) => (shadeColor.value = event.currentTarget.value)}
          />
        </Field>
        <Field label="Shade opacity">
          <input
            type="range"
            min={0}
            max={1}
            step={0.05}
            value={shadeOpacity.value}
            onInput={(event) => (shadeOpacity.value = event.currentTarget.valueAsNumber)}
          />
        </Field>
      </div>
      <div>
        <Switch label="3D terrain" value={terrain3d} />
        <Switch label="Plain shade, in one flat colour" value={plainShade} />
        <Switch label="Globe" value={globe} />
        <Switch label="All ground below sea level is land" value={belowSeaLevel} />
        <Switch label={`Lines toward the ${shownBody.value}`} value={sunLines} />
        <Switch label="High quality: full screen resolution" value={highQuality} />
        <Switch label="High contrast" value={highContrast} />
      </div>
      <Segmented label="Theme" value={theme} options={{ system: 'System', light: 'Light', dark: 'Dark' }} />
    </Panel>
  );
}

function ElevationField() {
  const { id } = chosenElevation.value;
  const listed = elevations.value.some((entry) => entry.id === id);
  const other = useSignal(!listed);
  return (
    <>
      <Field label="Elevation">
        <select
          value={other.value ? '' : id}
          onChange={({ currentTarget: { value } }) => (other.value = !value) || (elevationId.value = value)}
        >
          {[...elevations.value, { id: '', name: 'Another address…' }].map((entry) => (
            <option key={entry.id} value={entry.id}>
              {entry.name}
            </option>
          ))}
        </select>
      </Field>
      {other.value && (
        <Field label="TileJSON address, or Terrarium tile template">
          <input
            type="url"
            required
            pattern="https?://.+"
            placeholder="https://…/{z}/{x}/{y}.png"
            defaultValue={listed ? '' : id}
            onChange={({ currentTarget }) =>
              currentTarget.reportValidity() && (elevationId.value = currentTarget.value)
            }
          />
        </Field>
      )}
    </>
  );
}
