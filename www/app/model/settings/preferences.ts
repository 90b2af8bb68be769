/** Choices that belong to this person and device, and so stay out of share links. */

import { computed, effect, signal, type Signal } from '@preact/signals';

/** Browsers throw on any use of storage that a privacy setting blocks; the choice then lasts for the visit. */
function remembered<T>(name: string, initial: T): Signal<T> {
  const key = `shadecast.${name}`;
  const choice = signal(initial);
  try {
    choice.value = (JSON.parse(localStorage.getItem(key) ?? 'null') as T | null) ?? initial;
    effect(() =>
      choice.value === initial ? localStorage.removeItem(key) : localStorage.setItem(key, JSON.stringify(choice.value)),
    );
  } catch {
    // See above.
  }
  return choice;
}

function media(query: string): Signal<boolean> {
  const list = matchMedia(query);
  const matches = signal(list.matches);
  list.addEventListener('change', () => (matches.value = list.matches));
  return matches;
}

export const theme = remembered<'system' | 'light' | 'dark'>('theme', 'system');
export const highQuality = remembered('highQuality', false);
export const highContrast = remembered('highContrast', matchMedia('(prefers-contrast: more)').matches);
export const sunLines = remembered('sunLines', true);
/** Whether this person has been told how to read the map. */
export const welcomed = remembered('welcomed', false);

const systemDark = media('(prefers-color-scheme: dark)');
export const dark = computed(() => (theme.value === 'system' ? systemDark.value : theme.value === 'dark'));

export function applyPreferences(): void {
  effect(() => {
    document.documentElement.dataset.theme = dark.value ? 'dark' : 'light';
    document.documentElement.classList.toggle('high-contrast', highContrast.value);
  });
}
