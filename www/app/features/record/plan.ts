/** What to record. The choices outlast the panel. */

import { computed, effect, signal } from '@preact/signals';
import type { Map as MapLibreMap } from 'maplibre-gl';
import { evenlySpaced, flight, LIMITS, orbit, viewOf, type Format, type MapView, type View } from 'shadecast/record';
import { nearestCopy } from '../../kit/map/frame';
import { OwnedState, whenGone } from '../../kit/state/owned';
import { dayAround, onDayOfYear, parseInstant, type Span } from '../../kit/text/calendar';
import { date, light, lightOf, moonVisits, SEASONS, seasonsOfYear, type Season } from '../../model/question/clock';
import { body } from '../../model/question/mode';
import { pin, pinInView, site } from '../../model/question/pin';
import { survey } from '../../model/question/survey';
import { time, zone } from '../../model/question/time';
import { terrain3d } from '../../model/view/view';
import { brightPart, goesRound, orbitBeside } from './orbit';

export const SUBJECTS = {
  ...SEASONS,
  day: 'The chosen day',
  year: 'This clock time through the year',
  custom: 'Custom period',
};

export const CAMERAS = {
  still: 'Stands still',
  orbit: 'Circles the pin, or the middle',
  flight: 'Flies to this view',
  ground: 'Stands at the pin',
};

/** The map's mesh is coarser than the elevation, so a camera on the ground keeps so many metres above it. */
const LOWEST_CAMERA = 25;

const RATES = ['10', '15', '24', '25', '30', '50', '60'] as const;

const SIZES = {
  '640x360': '640 × 360',
  '1280x720': '720p',
  '1920x1080': '1080p',
  '2560x1440': '1440p',
  '3840x2160': '4K',
  '1080x1080': 'Square, 1080',
  '720x1280': 'Upright, 720p',
  '1080x1920': 'Upright, 1080p',
};

/** The choices that are about this scene. The film's size, length and format suit the next scene too. */
const ofScene = new OwnedState();
export const forgetFilm = ofScene.forget;

export const subject = ofScene.signal<keyof typeof SUBJECTS>('septemberEquinox');
export const camera = ofScene.signal<keyof typeof CAMERAS>('still');
export const orbitDegrees = ofScene.signal(90);
/** Whether an orbit goes round with the light, in place of so many degrees. */
export const followsLight = ofScene.signal(true);
export const orbitShowsPin = ofScene.signal(false);
export const flightStart = signal<MapView | null>(null);
whenGone(
  () => camera.value === 'flight',
  () => (flightStart.value = null),
);
whenGone(
  () => pin.value,
  () => camera.peek() === 'ground' && (camera.value = 'still'),
);

export const size = signal<keyof typeof SIZES>(innerHeight > innerWidth ? '1080x1920' : '1920x1080');
export const seconds = signal(12);
export const fps = signal<(typeof RATES)[number]>('30');
export const format = signal<Format>('mp4');
/** Local clock times, as a `datetime-local` input writes them. */
export const custom = { from: signal(''), to: signal('') };

function dimensionsOf(name: string) {
  const [width, height] = name.split('x').map(Number) as [number, number];
  return { width, height };
}

/** The sizes and the frame rates that the format can hold. */
export const sizes = computed((): Partial<typeof SIZES> => {
  const longest = format.value === 'gif' ? LIMITS.maxGifSide : LIMITS.maxSide;
  const fits = ([name]: [string, string]) => Object.values(dimensionsOf(name)).every((side) => side <= longest);
  return Object.fromEntries(Object.entries(SIZES).filter(fits));
});
export const rates = computed(() => {
  const highest = format.value === 'gif' ? LIMITS.maxGifFps : LIMITS.maxFps;
  return Object.fromEntries(RATES.filter((rate) => Number(rate) <= highest).map((rate) => [rate, `${rate} fps`]));
});

export const dimensions = computed(() => dimensionsOf(size.value));

// A choice that a new format cannot hold gives way to the largest one of the same shape.
effect(() => {
  const { width, height } = dimensions.value;
  if (!(size.value in sizes.value)) size.value = width > height ? '1280x720' : '720x1280';
  if (!(fps.value in rates.value)) fps.value = '50';
});

export const frames = computed(() => Math.round(seconds.value * Number(fps.value)));

/** The first and last instants, or why there are none. */
export const span = computed((): Span | string => {
  switch (subject.value) {
    case 'day':
      return bright(light.value);
    case 'year':
      return { from: onDay(1), to: onDay(date.value.daysInYear) };
    case 'custom':
      return customSpan();
    default:
      return bright(litPart(dayAround(seasonTime(subject.value), zone.value)));
  }
});

const bright = (day: Span) => (camera.value === 'orbit' ? brightPart(day) : day);

/** Whether an orbit can keep the light to its side. */
export const canFollowLight = computed(() => typeof span.value !== 'string' && goesRound(span.value));

function litPart(day: Span): Span {
  if (body.value === 'sun') return lightOf(day, site.value);
  return moonVisits(day, site.value).find(({ from }) => from >= day.from) ?? day;
}

/** Why this cannot be recorded, if it cannot. */
export const obstacle = computed(() => {
  if (typeof span.value === 'string') return span.value;
  if (subject.value === 'year' && frames.value > date.value.daysInYear) {
    return `${frames.value} frames would repeat days. Choose a shorter length or a lower frame rate.`;
  }
  if (camera.value === 'flight' && !flightStart.value)
    return 'Move the map to where the flight starts, and press Start here.';
  if (camera.value === 'ground' && !(terrain3d.value && survey.value.value && !survey.value.pending)) {
    return 'Turn on 3D, and put the pin where the camera stands.';
  }
  return null;
});

/** A camera at the pin looks the way that the map does. */
export function frameViews(map: MapLibreMap, count: number): View[] | undefined {
  const view = viewOf(map);
  const standing = survey.value.value;
  if (camera.value === 'orbit') {
    if (pin.value && pinInView.value) {
      view.center = { lng: nearestCopy(map, pin.value).lng, lat: pin.value.lat };
      view.elevation = map.queryTerrainElevation(view.center) ?? view.elevation;
    }
    const isBeside = followsLight.value && canFollowLight.value;
    return isBeside ? orbitBeside(view, count, span.value as Span) : orbit(view, count, orbitDegrees.value);
  }
  if (camera.value === 'flight' && flightStart.value) return flight(flightStart.value, view, count);
  if (camera.value !== 'ground' || !standing) return undefined;
  const altitude = standing.place.elevation + Math.max(standing.height, LOWEST_CAMERA);
  return Array<View>(count).fill({ eye: standing.at, altitude, bearing: view.bearing });
}

export function frameTimes({ from, to }: Span): Date[] {
  if (subject.value !== 'year') return evenlySpaced(new Date(from), new Date(to), frames.value);
  const daysPerFrame = (date.value.daysInYear - 1) / (frames.value - 1);
  return Array.from({ length: frames.value }, (_, index) => new Date(onDay(1 + Math.round(index * daysPerFrame))));
}

const onDay = (day: number) => onDayOfYear(time.value, zone.value, day);
const seasonTime = (season: Season) => seasonsOfYear.value.find(({ id }) => id === season)!.time;

function customSpan(): Span | string {
  try {
    const [from, to] = [parseInstant(custom.from.value, zone.value), parseInstant(custom.to.value, zone.value)];
    return to > from ? { from, to } : 'The end must come after the start.';
  } catch {
    return 'Give a start and an end, between the years 1900 and 2100.';
  }
}
