import { Download } from 'lucide-preact';
import { clockText, countText, dateText, daysText, hoursText } from '../../kit/text/format';
import { Problem, Select } from '../../kit/widgets/controls';
import { Failure } from '../../kit/widgets/Failure';
import { Warnings } from '../../kit/widgets/Warnings';
import { exportCount, exportHours, FORMATS } from './export';
import { counted, counting, hoursProgress, isTooMany, MAX_ROWS } from './hours';
import { HOURS_MEASURES, HOURS_PERIODS, hoursMeasure, hoursPeriod } from './state';

/** Counts each marker's sun over a period, colours the markers by it, and exports it. */
export function PeriodSun({ name }: { name: string }) {
  const known = counted.value;
  const period = hoursPeriod.value;
  return (
    <div class="stack" role="group" aria-label="Sun over a period" aria-busy={counting.value.pending}>
      <div class="row">
        <Select label="Sun over" value={hoursPeriod} options={HOURS_PERIODS} />
        {period === 'day' && <Select label="Colours show" value={hoursMeasure} options={HOURS_MEASURES} />}
      </div>
      {period && isTooMany.value && (
        <Problem>
          That takes {countText(MAX_ROWS[period])} markers at most. Choose a shorter period, or a smaller file.
        </Problem>
      )}
      {counting.value.pending && <p class="note">Counting hours: {Math.floor(100 * hoursProgress.value)}%</p>}
      <Failure what="The hours could not be counted." error={counting.value.error} />
      {known && (
        <>
          <p class="note">Direct sun, {daysText(known.span, known.timeZone)}.</p>
          <Warnings list={known.found.warnings} />
          <div class="row">
            {FORMATS.map(([format, label]) => (
              <button
                key={format}
                class="button"
                disabled={exportCount.value === 0}
                onClick={() => void exportHours(name, format)}
              >
                <Download size={16} /> Hours, {label}
              </button>
            ))}
          </div>
        </>
      )}
    </div>
  );
}

/** One marker's sun in the period, if that is counted. */
export function hoursFacts(row: number): [string, string][] {
  if (!counted.value || Number.isNaN(counted.value.found.hours[row])) return [];
  const { found, isDay, timeZone } = counted.value;
  const [low, high] = [found.lowHours, found.highHours].map((hours) => hoursText(hours[row]!));
  const when = (time: number) =>
    Number.isNaN(time)
      ? 'None'
      : `${isDay ? '' : `${dateText(time, timeZone, 'short')}, `}${clockText(time, timeZone)}`;
  return [
    [HOURS_MEASURES.hours, hoursText(found.hours[row]!)],
    ...(low === high ? [] : [['By guessed heights', `${low} to ${high}`] as [string, string]]),
    [HOURS_MEASURES.firstSun, when(found.firstSun[row]!)],
    [HOURS_MEASURES.lastSun, when(found.lastSun[row]!)],
  ];
}
