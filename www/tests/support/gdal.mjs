/** Files of features as GDAL writes and reads them. */

import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { output } from './folders.mjs';

/** A new folder with some files, given by name and content. */
export function folderWith(files) {
  const folder = mkdtempSync(output('gdal/files-'));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

/** The contents of the files that `ogr2ogr` makes, by their names. `layers` is GeoJSON, or has that for each layer's name. */
export function converted(layers, name, ...options) {
  const folder = folderWith({});
  const named = layers.type ? [[name.split('.')[0], layers]] : Object.entries(layers);
  for (const [index, [layer, features]] of named.entries()) {
    const words = [...options, ...(index > 0 ? ['-update'] : []), '-nln', layer, name, JSON.stringify(features)];
    execFileSync('ogr2ogr', words, { cwd: folder, stdio: 'pipe' });
  }
  return Object.fromEntries(readdirSync(folder).map((file) => [file, readFileSync(join(folder, file))]));
}

/** The features of a GeoPackage. */
export function featuresIn(bytes) {
  const cwd = folderWith({ 'a.gpkg': bytes });
  return JSON.parse(execFileSync('ogr2ogr', ['-f', 'GeoJSON', '/vsistdout/', 'a.gpkg'], { cwd })).features;
}
