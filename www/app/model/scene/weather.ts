/** The year of real weather that the person has opened. Without one, energy is that of a clear sky. */

import { signal } from '@preact/signals';
import { readWeather, type Weather } from 'shadecast';
import { withProgress } from '../../kit/work/job';

export const weather = signal<{ file: File; weather: Weather } | null>(null);

/** Rejects if the file is broken; the weather that was open then stays. */
export async function openWeather(file: File): Promise<boolean> {
  const read = await withProgress(`Reading ${file.name}`, ({ signal }) => readWeather(file, { signal }));
  if (read) weather.value = { file, weather: read };
  return !!read;
}
