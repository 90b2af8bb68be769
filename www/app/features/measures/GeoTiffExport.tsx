import { signal } from '@preact/signals';
import { Download } from 'lucide-preact';
import { MercatorCoordinate, type Map as MapLibreMap } from 'maplibre-gl';
import { sunRaster, toGeoTiff, toQgisStyle, type RasterArea } from 'shadecast';
import { useMap } from '../../kit/map/context';
import { EDGE_OF_MAP } from '../../kit/map/frame';
import { cellsBetween, PIECE_SIDE } from '../../kit/map/grid';
import { fileName, instantName } from '../../kit/text/names';
import { reasonOf } from '../../kit/text/problems';
import { Select, Switch } from '../../kit/widgets/controls';
import { withProgress } from '../../kit/work/job';
import { notify, notifyFailure } from '../../kit/work/notices';
import { freshAnswer } from '../../kit/work/resource';
import { save } from '../../kit/work/save';
import { caption, isSum, measure, question, questionName } from '../../model/question/measure';
import { shownBody } from '../../model/question/mode';
import { time } from '../../model/question/time';
import { surface, terrain } from '../../model/scene/surface';
import { view } from '../../model/view/view';

const SIDES = { map: 'As on the map', 512: '512 px', 1024: '1,024 px', 2048: '2,048 px', 4096: '4,096 px' };
const MAX_SIDE = 4096;

const BANDS = {
  shade: 'One band: 1 in sun and 0 in shade.',
  hours: 'One band of hours.',
  energy: 'Four bands: total, direct, diffuse and reflected.',
  sky: 'One band, from 0 to 1.',
  first: 'Two bands: first and last light, in minutes after midnight.',
  last: 'Two bands: first and last light, in minutes after midnight.',
};

const longSide = signal('map');
const byMonth = signal(false);
const withStyle = signal(false);

/** The upright box around the view, in square Web Mercator pixels. */
function areaOf(map: MapLibreMap): RasterArea {
  const bounds = map.getBounds();
  const down = (lat: number) =>
    MercatorCoordinate.fromLngLat([0, Math.min(Math.max(lat, -EDGE_OF_MAP), EDGE_OF_MAP)]).y;
  const left = bounds.getSouthWest().wrap().lng / 360 + 0.5;
  const across = (bounds.getEast() - bounds.getWest()) / 360;
  const corners = [left, down(bounds.getNorth()), left + Math.min(across, 1), down(bounds.getSouth())] as const;
  const longer = Math.max(corners[2] - corners[0], corners[3] - corners[1]);
  if (longSide.value !== 'map') return cellsBetween(corners, Number(longSide.value) / longer);
  // The cells of the map's own pieces, so that the values are those that it shows, or from far out more exact ones.
  const fitting = Math.floor(Math.log2(MAX_SIDE / PIECE_SIDE / longer));
  const zoom = Math.min(Math.round(map.getZoom()), measure.value ? terrain.value!.info.maxZoom : Infinity, fitting);
  const cells = PIECE_SIDE * 2 ** Math.max(zoom, 0);
  return cellsBetween(
    corners.map((at, index) => (index < 2 ? Math.floor : Math.ceil)(at * cells) / cells),
    cells,
  );
}

async function exportView(map: MapLibreMap): Promise<void> {
  const area = areaOf(map);
  const { lng, lat } = view.value;
  const months = isSum.value && byMonth.value;
  const asked = { ...(question.value ?? { date: new Date(time.value) }), ...(months && { by: 'month' as const }) };
  const what = measure.value ? questionName.value : `shade-${instantName(time.value)}`;
  const where = `${lat.toFixed(4)}_${lng.toFixed(4)}-z${Number(map.getZoom().toFixed(1))}`;
  const styledBand = Number(measure.value === 'last');
  const name = fileName('tif', what, months && 'months', where, `${area.width}x${area.height}`);
  try {
    const raster = await withProgress('Making the GeoTIFF', async (options) => {
      await freshAnswer(surface);
      return sunRaster(terrain.value!, { ...area, ...asked }, options);
    });
    if (!raster) return;
    const ofLayers = surface.value.value?.scene.warnings.map(({ message }) => message) ?? [];
    save(name, await toGeoTiff({ ...raster, warnings: [...ofLayers, ...raster.warnings] }));
    if (withStyle.value) save(name.replace(/tif$/, 'qml'), await toQgisStyle(raster, styledBand));
    if (raster.warnings.length > 0)
      notify('export', `The GeoTIFF is saved. ${raster.warnings.map(reasonOf).join(' ')}`);
  } catch (error) {
    notifyFailure('export', 'The GeoTIFF was not made.', error);
  }
}

export function GeoTiffExport() {
  const { map } = useMap();
  return (
    <>
      <h3>Export this view</h3>
      <div class="row">
        <Select label="Longer side" value={longSide} options={SIDES} />
        <button class="button" onClick={() => void exportView(map)}>
          <Download size={16} /> GeoTIFF
        </button>
      </div>
      {isSum.value && <Switch label="A band for each month" value={byMonth} />}
      <Switch label="With a style for QGIS" value={withStyle} />
      <p class="note">
        {measure.value && `${caption.value.filter(Boolean).join(', ')}. `}
        {shownBody.value === 'moon' && 'It holds the sun’s shade, not the moon’s. '}
        In Web Mercator. {!(isSum.value && byMonth.value) && BANDS[measure.value ?? 'shade']}
      </p>
    </>
  );
}
