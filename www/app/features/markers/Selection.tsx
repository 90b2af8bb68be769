import { Download, Lasso, SquareDashed } from 'lucide-preact';
import type { PointTable } from 'shadecast';
import { countText } from '../../kit/text/format';
import { CheckedField } from '../../kit/widgets/controls';
import { terrain } from '../../model/scene/surface';
import { finishTool, tool } from '../../model/view/workspace';
import { terrainZoom } from './answer';
import { exportCount, exportMarkers, FORMATS } from './export';
import { useMarkers } from './layer';
import { chosenZoom, filter, selection } from './state';

function heading(): string {
  const rows = selection.value;
  const only = filter.value;
  const count = exportCount.value === undefined ? 'those' : `the ${countText(exportCount.value)}`;
  if (only === 'all') return rows ? `${countText(rows.length)} selected` : 'Export all, or select some';
  return rows
    ? `${countText(rows.length)} selected: export ${count} in ${only}`
    : `Export ${count} in ${only}, or select some`;
}

export function Selection({ name, table }: { name: string; table: PointTable }) {
  const markers = useMarkers();
  const inView = () =>
    markers.within([
      [0, 0],
      [innerWidth, 0],
      [innerWidth, innerHeight],
      [0, innerHeight],
    ]);
  function select(gesture: 'box' | 'lasso', hint: string) {
    function take(outline: [number, number][]) {
      if (outline.length > 2) selection.value = markers.within(outline);
      finishTool('markers');
    }
    tool.value = { gesture, hint, take };
  }
  return (
    <>
      <h3 aria-live="polite">{heading()}</h3>
      <div class="row">
        <button class="button" onClick={() => select('box', 'Drag a box around the markers.')}>
          <SquareDashed size={16} /> Box
        </button>
        <button class="button" onClick={() => select('lasso', 'Draw a loop around the markers.')}>
          <Lasso size={16} /> Lasso
        </button>
        <button class="button" onClick={() => (selection.value = selection.value ? null : inView())}>
          {selection.value ? 'Clear' : 'In view'}
        </button>
      </div>
      <div class="row">
        <TerrainZoom />
        {FORMATS.map(([format, label]) => (
          <button
            key={format}
            class="button"
            disabled={exportCount.value === 0}
            onClick={() => void exportMarkers(name, table, format)}
          >
            <Download size={16} /> {label}
          </button>
        ))}
      </div>
      <p class="note">The terrain zoom is the detail of the elevation that is read. Each step up halves its cells.</p>
    </>
  );
}

/** Shows the zoom that suits the markers, until another is typed. */
function TerrainZoom() {
  const finest = terrain.value!.info.maxZoom;
  const isSound = (text: string) => /^\d+$/.test(text) && Number(text) <= finest;
  return (
    <CheckedField
      type="number"
      label="Terrain zoom"
      min={0}
      max={finest}
      step={1}
      read={() => String(chosenZoom.value === null ? (terrainZoom.value ?? '') : Math.min(chosenZoom.value, finest))}
      check={(text) => (isSound(text) ? undefined : `Enter a whole number from 0 to ${finest}.`)}
      take={(text) => (chosenZoom.value = text === '' ? null : Number(text))}
    />
  );
}
