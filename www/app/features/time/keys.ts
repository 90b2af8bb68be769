import { MINUTE, onDate } from '../../kit/text/calendar';
import { date } from '../../model/question/clock';
import { mode } from '../../model/question/mode';
import { playing, seek, time, zone } from '../../model/question/time';
import { closeTopmost, recording } from '../../model/view/workspace';

/** `run` is given -1 for the first key of a pair and 1 for the second. */
export const SHORTCUTS: { keys: string[]; does: string; run: (direction: number) => void }[] = [
  { keys: [' '], does: 'Play or pause', run: () => (playing.value = !playing.value && mode.value === 'shade') },
  { keys: [',', '.'], does: 'Ten minutes earlier, later', run: (way) => seek(time.value + way * 10 * MINUTE) },
  {
    keys: ['<', '>'],
    does: 'A day earlier, later',
    run: (days) => seek(onDate(time.value, zone.value, date.value.add({ days }))),
  },
  { keys: ['n'], does: 'Now', run: () => seek(Date.now()) },
  { keys: ['/'], does: 'Search', run: () => document.querySelector<HTMLElement>('[role=combobox]')?.focus() },
];

export function onShortcut(event: KeyboardEvent): void {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || recording.value) return;
  if (event.key === 'Escape') closeTopmost();
  const target = event.target as Element;
  if (target.matches('input:not([type=range], [type=radio], [type=checkbox]), textarea')) return;
  // These keys press a control, or choose among its options.
  if (event.key === ' ' && target.matches('button, summary, video, select, [type=checkbox]')) return;
  if (/^\w$/.test(event.key) && target.matches('select')) return;
  const shortcut = SHORTCUTS.find(({ keys }) => keys.includes(event.key));
  if (!shortcut) return;
  event.preventDefault();
  shortcut.run(2 * shortcut.keys.indexOf(event.key) - 1);
}
