import { useSignal, useSignalEffect } from '@preact/signals';
import { Camera, Download, Video } from 'lucide-preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { viewOf } from 'shadecast/record';
import { useMap } from '../../kit/map/context';
import { local, momentProblem } from '../../kit/text/calendar';
import { clockText, dateText } from '../../kit/text/format';
import { CheckedField, NumberField, Problem, Select, Switch } from '../../kit/widgets/controls';
import { Panel } from '../../kit/widgets/Panel';
import { light } from '../../model/question/clock';
import { body } from '../../model/question/mode';
import { pin } from '../../model/question/pin';
import { zone } from '../../model/question/time';
import { recording } from '../../model/view/workspace';
import * as plan from './plan';
import { result, type Result } from './result';
import {
  cancelRecording,
  discardResult,
  failure,
  progress,
  recordFilm,
  recordStill,
  type MeasurePicture,
} from './session';

/** The second half of a double tap comes within this time. */
const DOUBLE_TAP_MS = 700;

export function RecordPanel({ measurePicture }: { measurePicture: MeasurePicture }) {
  return (
    <Panel title="Record">
      {recording.value ? (
        <Progress />
      ) : result.value ? (
        <Preview {...result.value} />
      ) : (
        <Form measurePicture={measurePicture} />
      )}
    </Panel>
  );
}

function Form({ measurePicture }: { measurePicture: MeasurePicture }) {
  const shaded = useMap();
  const span = plan.span.value;
  const obstacle = plan.obstacle.value;
  const moment = (time: number) => `${dateText(time, zone.value, 'short')} ${clockText(time, zone.value)}`;
  useSignalEffect(() => {
    if (plan.subject.value === 'custom') return;
    for (const end of ['from', 'to'] as const) {
      plan.custom[end].value = local(light.value[end], zone.value)
        .toPlainDateTime()
        .toString({ smallestUnit: 'minute' });
    }
  });

  return (
    <>
      <Select label="Film of" value={plan.subject} options={plan.SUBJECTS} />
      {plan.subject.value === 'custom' &&
        (['from', 'to'] as const).map((end) => (
          <CheckedField
            key={end}
            label={end === 'from' ? 'Start' : 'End'}
            type="datetime-local"
            read={() => plan.custom[end].value}
            check={(text) => momentProblem(text, zone.value)}
            take={(text) => (plan.custom[end].value = text)}
          />
        ))}
      <div class="row">
        <Select label="Camera" value={plan.camera} options={plan.CAMERAS} />
        {plan.camera.value === 'orbit' && !(plan.followsLight.value && plan.canFollowLight.value) && (
          <NumberField label="Degrees round" value={plan.orbitDegrees} min={-360} max={360} />
        )}
        {plan.camera.value === 'flight' && (
          <button class="button" onClick={() => (plan.flightStart.value = viewOf(shaded.map))}>
            {plan.flightStart.value ? 'Start here instead' : 'Start here'}
          </button>
        )}
      </div>
      {plan.camera.value === 'orbit' && (
        <div>
          {plan.canFollowLight.value && (
            <Switch label={`Keep the ${body.value} to the side`} value={plan.followsLight} />
          )}
          {pin.value && <Switch label="Show the pin" value={plan.orbitShowsPin} />}
        </div>
      )}
      <div class="row">
        <Select label="Size" value={plan.size} options={plan.sizes.value} />
        <Select label="Format" value={plan.format} options={{ mp4: 'MP4', webm: 'WebM', gif: 'GIF' }} />
      </div>
      <div class="row">
        <NumberField label="Length in seconds" value={plan.seconds} min={1} max={120} />
        <Select label="Frame rate" value={plan.fps} options={plan.rates.value} />
      </div>
      {typeof span !== 'string' && !obstacle && (
        <p class="note">
          {moment(span.from)} to {moment(span.to)}, in {plan.frames.value} frames
        </p>
      )}
      <Problem>{obstacle ?? failure.value}</Problem>
      <div class="row actions">
        <button
          class="button primary"
          disabled={!!obstacle}
          onClick={() => typeof span !== 'string' && void recordFilm(shaded, span)}
        >
          <Video size={16} /> Record film
        </button>
        <button class="button" onClick={() => void recordStill(shaded, measurePicture)}>
          <Camera size={16} /> PNG still
        </button>
      </div>
    </>
  );
}

/** A ref for the button that takes the focus when the one that had it goes away. */
function useFocus<T extends HTMLElement>() {
  const element = useRef<T>(null);
  useLayoutEffect(() => element.current!.focus({ preventScroll: true }), []);
  return element;
}

/** For a button that appears where the finger has just been: it ignores the rest of a double tap. */
function useDeliberate(act: () => void) {
  const ready = useSignal(false);
  useEffect(() => {
    const timer = setTimeout(() => (ready.value = true), DOUBLE_TAP_MS);
    return () => clearTimeout(timer);
  }, [ready]);
  return { 'aria-disabled': !ready.value, onClick: () => ready.value && act() };
}

function Progress() {
  const now = progress.value;
  const left =
    now && (now.secondsLeft > 90 ? `${Math.round(now.secondsLeft / 60)} min` : `${Math.ceil(now.secondsLeft)} s`);
  return (
    <>
      {now && <div class="preview" ref={(box) => void (box?.firstChild ?? box?.append(now.canvas))} />}
      <progress aria-label="Frames recorded" max={now?.frames} value={now?.frame ?? 0} />
      <p class="note">
        {now ? `Frame ${now.frame} of ${now.frames}, about ${left} left.` : 'Waiting for the map.'} Keep this tab in
        front.
      </p>
      <div class="row actions">
        <button class="button" ref={useFocus<HTMLButtonElement>()} {...useDeliberate(cancelRecording)}>
          Cancel
        </button>
      </div>
    </>
  );
}

function Preview({ url, name, video, summary }: Result) {
  const calm = matchMedia('(prefers-reduced-motion: reduce)').matches;
  return (
    <>
      <div class="preview">
        {video ? (
          <video src={url} aria-label="The recorded film" controls muted loop playsInline autoPlay={!calm} />
        ) : (
          <img src={url} alt="The recorded picture" />
        )}
      </div>
      <p class="note" role="status">
        {summary}
      </p>
      <div class="row actions">
        <a class="button primary" ref={useFocus<HTMLAnchorElement>()} href={url} download={name}>
          <Download size={16} /> Download
        </a>
        <button class="button" {...useDeliberate(discardResult)}>
          Record another
        </button>
      </div>
    </>
  );
}
