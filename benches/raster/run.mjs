// A year's map in Chromium: `sunRaster` on WebGPU against the workers' CPU, with the results compared.
import { buildPage, repo, shared } from '../../www/tests/support/index.mjs';
import { runPacked } from '../standalone.mjs';

runPacked('raster', {
  '.': await buildPage('benches/raster/page.js'),
  tyrol: shared('terrain/tyrol'),
  'run.py': repo('benches/raster/webgpu.py'),
  'standalone.py': repo('benches/standalone.py'),
});
