/** The recording in progress, and the last one made. */

import { signal } from '@preact/signals';
import { moonPhase } from 'shadecast';
import type { ShadeLayer } from 'shadecast/maplibre';
import { record, still, type PictureOptions } from 'shadecast/record';
import type { ShadedMap } from '../../kit/map/context';
import { local, type Span } from '../../kit/text/calendar';
import { clockText, dateText, offsetText } from '../../kit/text/format';
import { reasonOf } from '../../kit/text/problems';
import { caption, measure, questionName } from '../../model/question/measure';
import { mode, shownBody } from '../../model/question/mode';
import { pinLeftOut } from '../../model/question/pin';
import { playing, time, zone } from '../../model/question/time';
import { view } from '../../model/view/view';
import { recording, whenClosed } from '../../model/view/workspace';
import * as plan from './plan';
import { result } from './result';

export const progress = signal<{
  frame: number;
  frames: number;
  secondsLeft: number;
  canvas: HTMLCanvasElement;
} | null>(null);
export const failure = signal<string | null>(null);
whenClosed('record', () => (failure.value = null));

let cancel = new AbortController();
export const cancelRecording = () => cancel.abort();

export function discardResult(): void {
  if (result.value) URL.revokeObjectURL(result.value.url);
  result.value = null;
}

export async function recordFilm(shaded: ShadedMap, span: Span): Promise<void> {
  const shown = mode.value;
  const times = plan.frameTimes(span);
  const wanted = plan.format.value;
  mode.value = 'shade';
  pinLeftOut.value = plan.camera.value === 'orbit' && !plan.orbitShowsPin.value;
  await run(shaded, `${stamp(span.from)}-${stamp(span.to)}`, async (options) => {
    const started = performance.now();
    const film = await record({
      ...options,
      times,
      views: plan.frameViews(shaded.map, times.length),
      fps: Number(plan.fps.value),
      format: wanted,
      onProgress({ frame, frames, canvas }) {
        const secondsLeft = ((performance.now() - started) / 1000 / frame) * (frames - frame);
        progress.value = { frame, frames, secondsLeft, canvas };
      },
    });
    const swapped = `This browser cannot encode ${wanted.toUpperCase()} at this size, so the film is ${film.format.toUpperCase()}.`;
    return { blob: film.blob, extension: film.format, remark: film.format === wanted ? '' : swapped };
  });
  pinLeftOut.value = false;
  mode.value = shown;
}

/** What a still needs of a measure that is on the map. */
export interface MeasurePicture {
  /** Resolves once the view has its final values. */
  whenRefined: (signal: AbortSignal) => Promise<void>;
  scaleOf: (shade: ShadeLayer) => { colors: string[]; labels: string[] };
}

export function recordStill(shaded: ShadedMap, { whenRefined, scaleOf }: MeasurePicture): Promise<void> {
  // A measure belongs to no one instant.
  const when = measure.value ? questionName.value : stamp(time.value);
  return run(shaded, when, async (options) => {
    if (measure.value) await whenRefined(cancel.signal);
    const { colors, labels } = scaleOf(shaded.shade);
    const legend = { colors, labels: labels.filter((_, index) => labels.length < 3 || index % 2 === 0) };
    const [view] = (plan.camera.value === 'ground' && !plan.obstacle.value && plan.frameViews(shaded.map, 1)) || [];
    const { blob } = await still({
      ...options,
      view,
      ...(measure.value && { legend, clock: () => caption.value.filter(Boolean) }),
    });
    return { blob, extension: 'png', remark: '' };
  });
}

/** A local date and time for a file's name, such as 2026-09-23T0700. */
const stamp = (instant: number) =>
  local(instant, zone.value).toPlainDateTime().toString({ smallestUnit: 'minute' }).replace(':', '');

type Take = (options: PictureOptions) => Promise<{ blob: Blob; extension: string; remark: string }>;

async function run({ map, shade }: ShadedMap, when: string, take: Take): Promise<void> {
  const where = zone.value;
  const { width, height } = plan.dimensions.value;
  const clock = (at: Date) => [
    clockText(+at, where),
    `${dateText(+at, where)} · ${offsetText(+at, where)}`,
    ...(shownBody.value === 'moon' ? [`Moonlight · ${moonPhase(at)}`] : []),
  ];
  const { lng, lat, zoom } = view.value;
  const place = `${lat.toFixed(4)}_${lng.toFixed(4)}-z${Number(zoom.toFixed(1))}`;
  discardResult();
  cancel = new AbortController();
  playing.value = false;
  failure.value = null;
  recording.value = true;
  try {
    const { blob, extension, remark } = await take({ map, shade, width, height, clock, signal: cancel.signal });
    result.value = {
      url: URL.createObjectURL(blob),
      name: `shadecast-${place}-${when}-${width}x${height}.${extension}`,
      video: blob.type.startsWith('video/'),
      summary: `${width} × ${height}, ${Math.max(blob.size / 1e6, 0.1).toFixed(1)} MB. ${remark}`,
    };
  } catch (error) {
    if (!cancel.signal.aborted) failure.value = reasonOf(error);
  } finally {
    progress.value = null;
    recording.value = false;
  }
}
