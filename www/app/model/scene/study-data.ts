/** What a study says of the data that is open: its names, its credits and its doubts. */

import type { Map as MapLibreMap } from 'maplibre-gl';
import type { StudyOptions } from 'shadecast';
import { buildingFiles } from './buildings';
import { models } from './models';
import { rasters } from './rasters';
import { sourceTerrain } from './source';
import type { surface } from './surface';
import { treeFiles } from './trees';
import { weather } from './weather';

type Stacked = (typeof surface)['value']['value'];

export function studyData(map: MapLibreMap, stacked: Stacked): Pick<StudyOptions, 'data' | 'credit' | 'warnings'> {
  const basemap = stacked?.hasBasemap ? buildingSource(map) : undefined;
  const named = (title: string, files: File[]) => files.map(({ name }) => `${title}: ${name}`);
  const first = ({ files: [file] }: { files: [File, ...File[]] }) => file;
  const [heights, grounds] = [true, false].map((is) =>
    rasters.value.filter(({ kind }) => (kind.value === 'heights') === is).map(first),
  );
  const data = [
    ...named('Raster', grounds!),
    ...named('Heights above the ground', heights!),
    ...(stacked?.hasBasemap ? [`Buildings: those of the basemap${hostOf(basemap?.tiles?.[0])}`] : []),
    ...named(
      'Buildings',
      buildingFiles.value.map(({ file }) => file),
    ),
    ...named(
      'Trees',
      treeFiles.value.map(([file]) => file),
    ),
    ...named('Model', models.value.map(first)),
    ...named('Weather file', weather.value ? [weather.value.file] : []),
  ];
  const notes = [...(stacked?.town?.notes ?? [])].flatMap(([file, list]) => list.map((it) => `${file.name}: ${it}`));
  const hidden = [...(stacked?.hidden ?? [])].map(
    ([lower, upper]) => `${first(upper).name} hides ${first(lower).name}`,
  );
  const warnings = [...sourceTerrain.value!.warnings, ...(stacked?.warnings ?? []), ...notes, ...hidden];
  return { data, credit: basemap?.attribution, warnings };
}

/** The source from which the basemap draws its buildings. */
function buildingSource(map: MapLibreMap): { tiles?: string[]; attribution?: string } | undefined {
  const layers = map.getLayersOrder().map((id) => map.getLayer(id));
  const source = layers.find((layer) => /^buildings?$/.test(layer?.sourceLayer ?? ''))?.source;
  return source ? map.getSource(source) : undefined;
}

/** Only the host, since any other part of a URL may hold a key. */
function hostOf(url = ''): string {
  const host = /https?:\/\/(?:[^/@]*@)?([^/?#]+)/.exec(url)?.[1];
  return host ? `, from ${host}` : '';
}
