/** Whose tiles may be saved. Many services forbid it. */

import type { Basemap, Elevation } from '../../model/settings/config';

/** Open data, whose services allow copies. */
const OPEN = { presets: ['aws', 'mapterhorn'], hosts: ['tiles.openfreemap.org'] };

const isOpen = (address: string) => [location.host, ...OPEN.hosts].includes(new URL(address, location.href).host);

export const maySaveBasemap = ({ offline, style }: Basemap) => offline ?? isOpen(style);

/** Why an elevation cannot be saved, if it cannot. */
export function elevationObstacle({ name, offline, source }: Elevation): string | undefined {
  const address = typeof source === 'string' ? source : source.tiles[0]!;
  if (/^[^?{]*\.(tiff?|laz|vrt)($|\?)/i.test(address)) {
    return `The elevation “${name}” is one file, and only tiles can be saved. Download it and open it under Data.`;
  }
  if (offline ?? (OPEN.presets.includes(address) || isOpen(address))) return undefined;
  return `The terms of the elevation “${name}” may not allow saving it. Choose another under Map.`;
}
