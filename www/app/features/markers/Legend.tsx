import type { Shape, SunState } from 'shadecast/maplibre';
import { stateText } from '../../kit/text/points';
import { lightName } from '../../model/question/mode';
import { useMarkers } from './layer';
import { markerStyle, PLAIN_COLOR } from './style';

const OUTLINES: Record<Shape, string> = {
  circle: 'M0-7A7 7 0 0 1 0 7A7 7 0 0 1 0-7Z',
  square: 'M-6-6H6V6H-6Z',
  triangle: 'M0-8 8 6H-8Z',
  diamond: 'M0-8 8 0 0 8-8 0Z',
  cross: 'M-3-7H3V-3H7V3H3V7H-3V3H-7V-3H-3Z',
  star: 'M0-8 2.6-3 8-2.2 4.1 1.8 5 7.4 0 4.8-5 7.4-4.1 1.8-8-2.2-2.6-3Z',
};

interface SwatchProps {
  shape?: Shape;
  color?: string;
  size?: number;
  state?: SunState;
}

/** A marker as the map draws it. */
export function Swatch({ shape = 'circle', color = PLAIN_COLOR, size = 14, state = 'sun' }: SwatchProps) {
  return (
    <svg class="swatch" viewBox="-9 -9 18 18" style={{ width: size + 2, height: size + 2 }} aria-hidden="true">
      <path d={OUTLINES[shape]} fill={state === 'unknown' ? '#e6e6ea' : color} />
      {state === 'shade' && <circle r="4" fill="#141a35" />}
      {state === 'unknown' && <path d="M-5 5 5-5" />}
    </svg>
  );
}

/** Hours with a fraction as a time of day. */
const clockLabel = (hours: string) =>
  new Date(Math.round(60 * (Number(hours) || 0)) * 60_000).toISOString().slice(11, 16);

export function Legend() {
  const markers = useMarkers();
  const { value: style, pending } = markerStyle.value;
  const { category = '', color = '', size = '' } = style?.columns ?? {};
  const { legend } = markers;
  const groups: [string, (SwatchProps & { label: string })[]][] = [
    [
      'Now',
      (['sun', 'shade', 'unknown'] as const).map((state) => ({ state, label: stateText(state, lightName.value) })),
    ],
    [
      category,
      legend.shape.map(({ label, value }, index) => ({
        label,
        shape: value,
        color: color ? '#d8dae3' : legend.color[index]?.value,
      })),
    ],
    [
      color,
      legend.color.map(({ label, value }) => ({ label: style?.isClock ? clockLabel(label) : label, color: value })),
    ],
    [size, legend.size.map(({ label, value }) => ({ label, size: value, color: '#d8dae3' }))],
  ];
  return (
    <div class="stack" role="group" aria-label="Legend" aria-busy={pending}>
      {groups.map(
        ([name, entries], group) =>
          name &&
          entries.length > 0 && (
            <ul key={group} class="key" aria-label={name}>
              {group > 0 && (
                <li>
                  <b>{name}</b>
                </li>
              )}
              {entries.map(({ label, ...swatch }, index) => (
                <li key={index}>
                  <Swatch {...swatch} /> {label}
                </li>
              ))}
            </ul>
          ),
      )}
    </div>
  );
}
