/** How the markers are stored in a scene. The names are public; see docs/reference/scenes.md. */

import { readPoints } from 'shadecast';
import { applySettings, oneOf, settingsOf, within, type Choices, type Part } from '../../kit/state/parts';
import { vectorFile } from '../../model/scene/vectors';
import {
  altitudeColumn,
  chosenZoom,
  filter,
  HOURS_MEASURES,
  HOURS_PERIODS,
  hoursMeasure,
  hoursPeriod,
  markerHeight,
  MAX_HEIGHT,
  points,
  showPoints,
  styleBy,
  type Reading,
} from './state';

function markerChoices(columns: string[]): Choices {
  const isColumn = oneOf(['', ...columns]);
  return {
    filter: [filter, oneOf(['all', 'sun', 'shade'])],
    category: [styleBy.category, isColumn],
    color: [styleBy.color, isColumn],
    size: [styleBy.size, isColumn],
    altitude: [altitudeColumn, isColumn],
    height: [markerHeight, within(0, MAX_HEIGHT)],
    period: [hoursPeriod, oneOf(Object.keys(HOURS_PERIODS))],
    measure: [hoursMeasure, oneOf(Object.keys(HOURS_MEASURES))],
    zoom: [chosenZoom, (zoom) => zoom === null || (Number.isInteger(zoom) && within(0, 22)(zoom))],
  };
}

export const MARKERS_PART: Part = {
  single: true,
  layers() {
    const { file, reading, table } = points.value ?? {};
    return file && table
      ? [{ files: vectorFile(file).files, settings: { reading, ...settingsOf(markerChoices(table.columns)) } }]
      : [];
  },
  async prepare([layer], options) {
    const file = layer?.files[0];
    const shown = points.peek();
    if (!layer || !file) return () => showPoints(null);
    const reading = (layer.settings.reading ?? {}) as Reading;
    const isShown = shown?.file === file && JSON.stringify(shown.reading) === JSON.stringify(reading);
    const { files } = vectorFile(file, ...layer.files.slice(1));
    const table = isShown ? shown.table : await readPoints(files, { ...reading, ...options });
    return () => {
      if (!isShown) showPoints({ file, reading, table });
      applySettings(markerChoices(table.columns), layer.settings);
    };
  },
};
