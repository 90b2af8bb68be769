/** One row of a table, in words. */

import { FileText } from 'lucide-preact';
import type { ResultLegend, ResultRow } from 'shadecast';
import { COMPASS, hoursText, MONTHS } from '../../kit/text/format';
import { Facts } from '../../kit/widgets/controls';
import { saveSheet } from './jobs';

export const amount =
  (unit: string, digits = 0) =>
  (value: number) =>
    `${value.toLocaleString('en', { maximumFractionDigits: digits })}${unit}`;
export const percent = (share: number) => `${Math.round(100 * share)}%`;
const bearing = (azimuth: number) => `${COMPASS[Math.round(azimuth / 45) % 8]} (${Math.round(azimuth)}°)`;

const DOUBTS: Record<string, string> = {
  taken_flat: 'Taken to be flat',
  guessed_height: 'Taken to be flat, at a guessed height',
  coarse: 'From coarse cells',
  unresolved: 'Its shape is not known',
};

type Lines = [column: string, label: string, text?: (value: number) => string][];

const LINES: Record<ResultLegend['kind'], Lines> = {
  roofs: [
    ['building', 'Building'],
    ['area_m2', 'Area', amount(' m²')],
    ['tilt_deg', 'Tilt', amount('°')],
    ['azimuth_deg', 'Faces', bearing],
    ['kwh_m2', 'Energy', amount(' kWh/m²')],
    ['shading_loss', 'Shade takes', percent],
    ['panels', 'Panels'],
    ['kwp', 'Power', amount(' kWp', 1)],
    ['kwh', 'Yield a year', amount(' kWh')],
    ['weather', 'Weather'],
    ['doubt', 'Note'],
  ],
  facades: [
    ['sun_hours', 'Sun', hoursText],
    ['sun_hours_before', 'Sun before', hoursText],
    ['vertical_sky_component', 'Sky component', amount('%', 1)],
    ['vertical_sky_component_before', 'Sky before', amount('%', 1)],
    ['kwh_m2', 'Energy', amount(' kWh/m²', 2)],
    ['facing_deg', 'Faces', bearing],
    ['floor', 'Floor'],
    ['height_m', 'Height', amount(' m', 1)],
  ],
  streets: [
    ['name', 'Name'],
    ['kind', 'Kind'],
    ['class', 'Class'],
    ['shade_share', 'In shade', percent],
    ['sun_hours', 'Sun', hoursText],
    ['length_m', 'Length', amount(' m')],
    ['beside', 'Beside a'],
  ],
};

export function RowCard({ kind, row }: { kind: ResultLegend['kind']; row: ResultRow }) {
  const rows = LINES[kind].flatMap(([column, label, text]): [string, string][] => {
    const cell = row[column] ?? '';
    if (cell === '') return [];
    return [
      [label, typeof cell === 'number' && text ? text(cell) : String((column === 'doubt' && DOUBTS[cell]) || cell)],
    ];
  });
  const { lon, lat } = row;
  return (
    <>
      <Facts rows={rows} />
      <Months rows={[row]} />
      {kind === 'roofs' && typeof lon === 'number' && typeof lat === 'number' && (
        <button class="button" onClick={() => void saveSheet({ lon, lat })}>
          <FileText size={16} /> Roof sheet
        </button>
      )}
    </>
  );
}

export const sumOf = (rows: ResultRow[], column: string) =>
  rows.reduce((sum, row) => sum + (Number(row[column]) || 0), 0);

/** The yield of some faces, month by month, if they have any. */
export function Months({ rows }: { rows: ResultRow[] }) {
  const yields = MONTHS.map((month) => sumOf(rows, `kwh_${month.slice(0, 3).toLowerCase()}`));
  const most = Math.max(...yields);
  return most > 0 ? (
    <div class="result-months" role="group" aria-label="The yield by month">
      {MONTHS.map((month, index) => (
        <div key={month} role="img" title={`${month}: ${amount(' kWh')(yields[index]!)}`}>
          <i style={{ height: `${(32 * yields[index]!) / most}px` }} />
          {month[0]}
        </div>
      ))}
    </div>
  ) : null;
}
