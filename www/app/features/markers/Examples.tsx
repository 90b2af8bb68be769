import type { Map as MapLibreMap } from 'maplibre-gl';
import { useMap } from '../../kit/map/context';
import { withProgress } from '../../kit/work/job';
import { reportingFailure } from '../../kit/work/notices';
import { nextTask } from '../../kit/work/tasks';
import { openPoints } from './open';
import { styleBy } from './state';

const GROUPS = ['Hut', 'Bench', 'Hut', 'Viewpoint', 'Terrace', 'Bench', 'Hut'];
const ROWS_AT_ONCE = 20_000;

/** A CSV of made-up points, scattered over the view. */
async function exampleFile(map: MapLibreMap, count: number): Promise<File> {
  const [[west, south], [east, north]] = map.getBounds().toArray();
  const between = (from: number, to: number) => (from + Math.random() * (to - from)).toFixed(6);
  const row = (index: number) =>
    `Example ${index + 1},${GROUPS[index % GROUPS.length]},${2 + ((index * 37) % 60)},${between(west, Math.min(east, west + 360))},${between(south, north)}\n`;
  const parts = [new Blob(['name,kind,seats,lon,lat\n'])];
  for (let first = 0; first < count; first += ROWS_AT_ONCE) {
    const rows = Array.from({ length: Math.min(ROWS_AT_ONCE, count - first) }, (_, index) => row(first + index));
    parts.push(new Blob([rows.join('')]));
    await nextTask();
  }
  return new File(parts, 'Made-up example.csv');
}

export function ExampleButtons() {
  const { map } = useMap();
  async function showExample(count: number) {
    const file = await withProgress('Making the example', () => exampleFile(map, count));
    if (!file) return;
    await reportingFailure(file, async () => {
      if ((await openPoints(file)) && count < 100_000) styleBy.category.value = 'kind';
    });
  }

  return (
    <div class="row">
      <button class="button" onClick={() => void showExample(400)}>
        Example markers
      </button>
      <button class="button" onClick={() => void showExample(1_000_000)}>
        A million of them
      </button>
    </div>
  );
}
