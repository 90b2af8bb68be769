/** Files that are dropped or chosen. */

import type { Files } from '../../kit/state/parts';
import { CLOUD, SIDECAR } from '../../kit/text/names';
import { reportingFailure } from '../../kit/work/notices';
import { kindOf, MODEL, OF_MODEL, type FileKind } from './kind';

/** For each kind of file, who opens it. */
export type Openers = Record<FileKind, (files: Files, use?: 'trees') => Promise<void>>;

/** Hands each file, with those that belong to it, to the opener of its kind. `use` is what the person wants of them. */
export async function openWith(openers: Openers, given: File[], use?: 'trees'): Promise<void> {
  // macOS leaves a hidden `._` file beside each that it copies to a foreign disk.
  const files = given.filter(({ name }) => !name.startsWith('._'));
  const stem = ({ name }: File) =>
    name.replace(SIDECAR.test(name) ? SIDECAR : /\.(tiff?|asc|txt|la[sz]|shp|gpkg)$/i, '').toLowerCase();
  const sidecarsOf = (file: File) =>
    files.filter((other) =>
      MODEL.test(file.name)
        ? OF_MODEL.test(other.name)
        : !SIDECAR.test(file.name) && SIDECAR.test(other.name) && stem(other) === stem(file),
    );
  const sidecars = files.flatMap(sidecarsOf);
  // The files of a survey are one cloud, so that they leave no seam.
  const [cloud, ...ofCloud] = files.filter(({ name }) => CLOUD.test(name));
  const besideOf = (file: File) =>
    file === cloud ? [...ofCloud, ...[cloud, ...ofCloud].flatMap(sidecarsOf)] : sidecarsOf(file);
  // So are tables, since the map has one layer of markers.
  const tables: File[] = [];
  for (const file of files.filter((file) => !sidecars.includes(file) && !ofCloud.includes(file))) {
    await reportingFailure(file, async () => {
      const kind = await kindOf(file);
      if (kind === 'points') tables.push(file);
      else await openers[kind]([file, ...besideOf(file)], use);
    });
  }
  const [table, ...others] = tables;
  if (table) await reportingFailure(table, () => openers.points([table, ...others], use));
}
