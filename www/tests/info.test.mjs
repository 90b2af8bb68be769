// What is understood of a file, in Node.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileInfo } from '../lib/index.js';
import { needsShared, repo, shared } from './support/index.mjs';

test('a model, a table, a raster and a folder of tiles tell what they hold and where', async () => {
  const hut = await fileInfo(repo('tests/models/hut.ifc'));
  assert.deepEqual([hut.format, hut.units], ['IFC4', 'millimetres, with z up']);
  assert.match(hut.contents[0], /with 2 windows, at 47\.2500° N/);

  const table = new File(['a,b\n11,47\nleft,3\n'], 'huts.csv');
  await assert.rejects(fileInfo(table), /Cannot read huts\.csv: there are no longitude and latitude columns/);
  const { bounds, warnings } = await fileInfo(table, { columns: { lng: 'a', lat: 'b' } });
  assert.deepEqual([bounds, warnings[0]], [[11, 47, 11, 47], '1 row has no position, and is left out']);

  const grid = new File(['ncols 2\nnrows 2\nxllcorner 500000\nyllcorner 5316300\ncellsize 2.5\n1 2\n3 4\n'], 'a.asc');
  assert.match((await fileInfo(grid, { crs: 'EPSG:25832' })).resolution, /2\.5 m/);
  assert.match((await fileInfo(repo('tiles-cache/sample'))).contents.join(), /Geological Survey/);
});

test('real files of each kind are recognised', needsShared, async () => {
  const formats = {
    'vectors/helsinki-buildings.shp': /^Shapefile/,
    'vectors/helsinki-buildings.gpkg': /^GeoPackage/,
    'buildings/helsinki.geojson': /^GeoJSON/,
    'elevation/bilbao/DEM.tif': /^GeoTIFF/,
    'elevation/near-badschandau-z10-11.pmtiles': /^elevation tiles/,
    'models/zurich-lod2.city.json': /^CityJSON/,
    'routes/planned.gpx': /^GPX/,
    'weather/bilbao-tmyx.epw': /^EPW/,
  };
  for (const [path, format] of Object.entries(formats)) {
    const info = await fileInfo(shared(`samples/${path}`));
    assert.match(info.format, format);
    assert.equal(info.bounds.length, 4, path);
  }
});
