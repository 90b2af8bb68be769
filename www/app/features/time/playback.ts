import { effect, signal } from '@preact/signals';
import { MINUTE, onDayOfYear } from '../../kit/text/calendar';
import { date, light, now } from '../../model/question/clock';
import { playing, setTime, time, zone } from '../../model/question/time';

/** Each speed moves either through the day's light, again and again, or through the year at one clock time. */
export const SPEEDS = [
  { label: '5 min/s', minutes: 5 },
  { label: '20 min/s', minutes: 20 },
  { label: '1 h/s', minutes: 60 },
  { label: '3 h/s', minutes: 180 },
  { label: '1 month/s', days: 30 },
];

/** A tab that was hidden resumes where it stopped. */
const LONGEST_STEP_S = 0.5;

/** The place in `SPEEDS`. */
export const speed = signal(2);

effect(() => {
  if (!playing.value) return;
  const { minutes, days = 0 } = SPEEDS[speed.value]!;
  let last = performance.now();
  let daysOwed = 0;
  let frame = requestAnimationFrame(function step() {
    const seconds = Math.min((performance.now() - last) / 1000, LONGEST_STEP_S);
    last = performance.now();
    if (minutes) {
      const next = time.value + seconds * minutes * MINUTE;
      setTime(next < light.value.from || next > light.value.to ? light.value.from : next);
    } else {
      daysOwed += seconds * days;
      const next = now.value.dayOfYear + Math.floor(daysOwed);
      daysOwed %= 1;
      setTime(onDayOfYear(time.value, zone.value, ((next - 1) % date.value.daysInYear) + 1));
    }
    frame = requestAnimationFrame(step);
  });
  return () => cancelAnimationFrame(frame);
});
