/** The streets that walks and their shade are found on: those of an opened file, or else the basemap's. */

import { signal } from '@preact/signals';
import type { Part } from '../../kit/state/parts';

/** A file and its sidecars, with the layer that is read. */
export const streetFile = signal<{ files: File[]; layer?: string } | null>(null);

export const STREETS_PART: Part = {
  single: true,
  layers: () =>
    streetFile.value ? [{ files: streetFile.value.files, settings: { layer: streetFile.value.layer } }] : [],
  prepare:
    ([stored]) =>
    () => {
      const layer = stored?.settings.layer;
      if (stored?.files[0] === streetFile.peek()?.files[0]) return;
      streetFile.value = stored?.files[0]
        ? { files: stored.files, layer: typeof layer === 'string' ? layer : undefined }
        : null;
    },
};
