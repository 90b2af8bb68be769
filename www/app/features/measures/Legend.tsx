import { useSignal } from '@preact/signals';
import type { LngLat } from 'maplibre-gl';
import { useEffect } from 'preact/hooks';
import type { ShadeLayer } from 'shadecast/maplibre';
import { useMap, useMapEvent } from '../../kit/map/context';
import { Assumed, Warnings } from '../../kit/widgets/Warnings';
import { caption, isSum, measure, MEASURES } from '../../model/question/measure';
import { site } from '../../model/question/pin';
import { NO_SUN, shown, sketching } from './shown';
import { sunnyAt } from './sunny-at';

/** The colours of the measure on the map, with the texts at even steps along them. */
export function scaleOf(shade: ShadeLayer): { colors: string[]; labels: string[]; range?: [number, number] } {
  const { colors, max } = shade.hoursScale;
  const { label } = MEASURES[measure.value ?? 'hours'];
  const first = measure.value === 'first';
  if (sunnyAt.value !== null && (first || measure.value === 'last')) {
    const [dark, light] = [colors[0]!, colors.at(-1)!];
    return {
      colors: [dark, dark, light, light],
      labels: ['No sun', `Sun ${first ? 'by' : 'after'} ${label(sunnyAt.value)}`],
    };
  }
  const range = sketching.value ? ([0, max] as [number, number]) : shown.value.range;
  const labels = range ? [0, 0.25, 0.5, 0.75, 1].map((part) => label(range[0] + part * (range[1] - range[0]))) : [];
  return { colors: first ? colors.toReversed() : colors, labels, range };
}

export function Legend() {
  const { shade } = useMap();
  const pointer = useSignal<LngLat | null>(null);
  const sketch = useSignal({ share: 0 });
  useMapEvent('mousemove', (event) => (pointer.value = event.lngLat));
  useMapEvent('mouseout', () => (pointer.value = null));
  useEffect(() => {
    const update = () => (sketch.value = { share: shade.progress.hours ?? 0 });
    // A short sum may be complete before this runs.
    update();
    shade.on('progress', update).on('idle', update);
    return () => void shade.off('progress', update).off('idle', update);
  }, [shade, sketch]);

  const at = pointer.value ?? site.value;
  const { done, warnings } = shown.value;
  const sketched =
    sketch.value.share === 1 && sketching.value ? { value: shade.hoursAt(at) ?? NaN, final: false } : undefined;
  const here = shown.value.valueAt(at);
  const { value, final } = (here?.final ? here : (sketched ?? here)) ?? {};
  const { colors, labels, range } = scaleOf(shade);
  const [title, conditions] = caption.value;

  return (
    <div
      class="legend"
      role="group"
      aria-label={measure.value === 'hours' ? 'Hours of direct sun' : title}
      aria-busy={done < 1}
    >
      <p>
        <span>
          {[title, conditions].filter(Boolean).join(', ')}
          {done < 1 && <i> · refining, {Math.floor(100 * done)}%</i>}
        </span>{' '}
        <output aria-live="off">
          {value === undefined ? (isSum.value ? 'Adding up' : 'Working') : valueText(value, final)}
        </output>
      </p>
      <div class="ramp" style={{ background: `linear-gradient(to right, ${colors.join()})` }}>
        {range && Number.isFinite(value) && <span style={{ left: `${100 * shareOf(value!, range)}%` }} />}
      </div>
      <p class="ramp-labels">
        {labels.map((text, index) => (
          <span key={index}>{text}</span>
        ))}
      </p>
      <Assumed list={shown.value.assumptions} />
      {warnings.length > 0 && (
        <details class="cause">
          <summary>Why these values may be wrong</summary>
          <Warnings list={warnings} />
        </details>
      )}
    </div>
  );
}

const shareOf = (value: number, [least, most]: [number, number]) =>
  Math.min(Math.max((value - least) / (most - least) || 0, 0), 1);

function valueText(value: number, final?: boolean): string {
  if (isNaN(value)) return 'No data';
  const text = value === NO_SUN ? 'No sun' : MEASURES[measure.value ?? 'hours'].text(value);
  return final ? text : `≈ ${text}`;
}
