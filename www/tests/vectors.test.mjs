/** GeoPackage, Shapefile, FlatGeobuf and GeoParquet in Node, and what goes out to other programs. */

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, test } from 'node:test';
import * as shadecast from '../lib/index.js';
import { shared } from './support/folders.mjs';
import { converted, featuresIn, folderWith } from './support/gdal.mjs';
import { assertWithin } from './support/limits.mjs';
import { needs, needsShared } from './support/needs.mjs';
import { block, collection, HOME, levelGrid, PLOT_CRS, point } from './support/town.mjs';

const levelAt = (crs) => shadecast.openElevation(new File([levelGrid(40, 100, 0)], 'level.asc'), { crs });
const asFiles = (contents) => Object.entries(contents).map(([name, bytes]) => new File([bytes], name));
const houses = (properties) => collection(block([-20, -30, 20, -10], properties));

let ground;
before(async () => (ground = await levelAt(PLOT_CRS)));

/** The height of the houses, by the skyline to the south. */
async function heightOf({ terrain }) {
  const { horizon } = await shadecast.surveyPlace(terrain, HOME);
  return Math.round(10 * Math.tan((horizon[180] * Math.PI) / 180));
}

test('Helsinki has one skyline in four formats', needsShared, async () => {
  const level = await levelAt('+proj=tmerc +lat_0=60.17 +lon_0=24.9445 +ellps=WGS84');
  const skylines = [];
  for (const ending of ['geojson', 'gpkg', 'shp', 'fgb']) {
    const { terrain } = await shadecast.withBuildings(level, shared(`samples/vectors/helsinki-buildings.${ending}`));
    skylines.push((await shadecast.surveyPlace(terrain, { lng: 24.946, lat: 60.1678 })).horizon);
  }
  const misses = skylines.flatMap((skyline) => [...skyline].map((own, at) => Math.abs(own - skylines[0][at])));
  assertWithin(Math.max(...misses), 0.05, 'degrees between the formats');
  assert.ok(Math.max(...skylines[0]) > 10);
});

test('Overture’s GeoParquet is buildings and a table, and is refused if it is cut short', needsShared, async () => {
  const bytes = readFileSync(shared('samples/vectors/overture_buildings.parquet'));
  const table = await shadecast.readPoints(bytes, { shapes: true });
  assert.ok(table.length > 10 && table.columns.includes('num_floors'));
  assert.equal((await shadecast.withBuildings(ground, bytes)).count, table.length);
  await assert.rejects(shadecast.withBuildings(ground, bytes.subarray(0, -50)), /cut short/);
});

test('a Shapefile is its parts in any order, or a path, and without a CRS it asks for one', needs('GDAL'), async () => {
  const parts = converted(houses({ 'building:levels': 4 }), 'town.shp', '-t_srs', 'EPSG:25832');
  assert.equal(await heightOf(await shadecast.withBuildings(ground, asFiles(parts))), 12);
  const scene = await shadecast.buildScene({
    elevation: ground,
    layers: [{ kind: 'buildings', source: join(folderWith(parts), 'town.shp') }],
  });
  assert.equal(await heightOf(scene), 12);
  const lost = asFiles(parts).filter(({ name }) => name !== 'town.prj');
  await assert.rejects(shadecast.withBuildings(ground, lost), { code: 'crs-unknown' });
  assert.equal(await heightOf(await shadecast.withBuildings(ground, lost, { crs: 'EPSG:25832' })), 12);
});

test('a GeoPackage lists its layers, and asks for one if several fit', needs('GDAL'), async () => {
  const limes = collection(point(0, 20, { height: 15 }));
  const [site] = asFiles(converted({ today: houses({ height: 20 }), plan: houses({ height: 30 }), limes }, 'a.gpkg'));
  assert.deepEqual((await shadecast.vectorLayers(site)).at(-1), { name: 'limes', kinds: ['points'], hasCrs: true });
  await assert.rejects(shadecast.withBuildings(ground, site), { code: 'layer-unknown', message: /today.*plan/ });
  assert.equal(await heightOf(await shadecast.withBuildings(ground, site, { layer: 'plan' })), 30);
  assert.equal((await shadecast.withTrees(ground, site)).count, 1);
  await assert.rejects(shadecast.vectorLayers(site.slice(0, -5000)), { code: 'file-unreadable', message: /cut short/ });
});

test('a table from FlatGeobuf goes to a GeoPackage with its cells and their types', needs('GDAL'), async () => {
  const cells = { name: 'Roßkopf', code: '007', seats: 4, width: 1.5, open: true };
  const table = await shadecast.readPoints(asFiles(converted(collection(point(0, 0, cells)), 'a.fgb')));
  const written = await table.export([0], Uint8Array.of(1), 'gpkg');
  const [{ properties, geometry }] = featuresIn(Buffer.from(await written.arrayBuffer()));
  assert.deepEqual([properties, geometry.coordinates], [{ ...cells, in_sun: true }, [HOME.lng, HOME.lat]]);
});

test('a raster has a style for QGIS, and a place a horizon for solar forecasts', async () => {
  const day = { from: new Date('2026-12-21T00:00Z'), to: new Date('2026-12-22T00:00Z') };
  const raster = await shadecast.sunRaster(ground, { bounds: [10.999, 46.999, 11, 47], width: 4, height: 4, ...day });
  assert.match(await shadecast.toQgisStyle(raster), /label="0 h"[^]*label="9 h"/);
  await assert.rejects(shadecast.toQgisStyle(raster, 1), RangeError);
  const { terrain } = await shadecast.withBuildings(ground, houses({ height: 10 }));
  assert.equal((await shadecast.surveyPlace(terrain, HOME)).horizonFile('forecast-solar').split(',')[18], '45');
});
