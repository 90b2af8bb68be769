import { computed, effect, signal } from '@preact/signals';
import type { StyleSpecification } from 'maplibre-gl';
import type { ShadedMap } from '../../kit/map/context';
import { dependOn } from '../../kit/state/depend-on';
import { isSaid, notify, withdraw } from '../../kit/work/notices';
import { fetchJson } from '../../kit/work/request';
import { hasSavedAreas } from '../../model/scene/source';
import { dark } from '../../model/settings/preferences';
import { basemap, basemapId, RELIEF } from '../../model/view/basemap';

export const BLANK_STYLE: StyleSpecification = { version: 8, sources: {}, layers: [] };
const TIMEOUT_MS = 15_000;

/** The shade never waits for a basemap: it shows its own relief until a style has arrived, and if none does. */
export function followBasemap({ map, shade }: ShadedMap): void {
  const style = signal(BLANK_STYLE);
  const attempt = signal(0);
  const address = computed(() => (dark.value && basemap.value?.darkStyle) || basemap.value?.style);

  effect(() => {
    const url = address.value;
    dependOn(attempt);
    withdraw('basemap');
    if (!url) return void (style.value = BLANK_STYLE);
    const cancel = new AbortController();
    fetchStyle(url, cancel.signal).then(
      (loaded) => (style.value = loaded),
      (error: unknown) => {
        if (cancel.signal.aborted) return;
        style.value = BLANK_STYLE;
        const retry = { label: 'Try again', run: () => attempt.value++ };
        notify('basemap', 'The basemap did not load, so the map shows relief.', {
          cause: error,
          action: retry,
          standing: true,
        });
      },
    );
    return () => cancel.abort();
  });

  let shown = BLANK_STYLE;
  effect(() => {
    if (style.value !== shown) map.setStyle((shown = style.value), { diff: false });
    shade.setRelief(shown === BLANK_STYLE && (dark.value ? 'dark' : 'light'));
  });

  // Said once for each style, not once for each tile.
  let reported = BLANK_STYLE;
  map.on('error', (event) => {
    // The map also has sources of the app's, such as the 3D ground.
    const { error, sourceId } = event as typeof event & { sourceId?: string };
    if (shown === reported || shown === BLANK_STYLE || (sourceId && !(sourceId in shown.sources))) return;
    reported = shown;
    if (hasSavedAreas.value && isSaid('tiles')) return;
    const relief = { label: 'Show relief instead', run: () => (basemapId.value = RELIEF) };
    notify('basemap', 'Part of the basemap did not load; the shade is not affected.', {
      cause: error.message,
      action: relief,
      standing: true,
    });
  });
}

async function fetchStyle(url: string, signal: AbortSignal): Promise<StyleSpecification> {
  const style = (await fetchJson(url, signal, TIMEOUT_MS)) as StyleSpecification;
  if (style.version !== 8 || !Array.isArray(style.layers)) throw new Error('Its address is not a MapLibre style');
  return style;
}
