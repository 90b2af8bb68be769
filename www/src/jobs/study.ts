import type { WebTerrain } from '../../wasm/shadecast_answers.js';
import { clockOf } from '../core/clock.js';
import type { JobContext } from '../threads/job.js';

interface Settings {
  title: string;
  dates: string[];
  times: string[];
  year: number;
  zone: string;
  data: string[];
  /** HTML. */
  credit: string;
  warnings: string[];
}

/** The study's page. */
export async function study(
  {
    terrain,
    geoJson,
    settings,
    weather,
  }: { terrain: WebTerrain; geoJson: string; settings: Settings; weather?: Float64Array },
  { readers, onProgress, stop }: JobContext,
): Promise<string> {
  const own = terrain.attribution;
  const html = [own, own.includes(settings.credit) ? '' : settings.credit].filter(Boolean).join(', ');
  const credit = html && (await readers()).plainCredit(html);
  return terrain.study(
    geoJson,
    JSON.stringify({ ...settings, credit }),
    weather,
    clockOf(settings.zone),
    onProgress,
    stop,
  );
}
