import { signal } from '@preact/signals';
import type { ElevationSource } from 'shadecast';
import { notify } from '../../kit/work/notices';

export interface Elevation {
  id: string;
  name: string;
  source: ElevationSource;
  /** Whether its terms allow saving areas. If absent, only this site's own tiles and the default services' are saved. */
  offline?: boolean;
}

export interface Basemap {
  id: string;
  name: string;
  /** The address of a MapLibre style, and of the one to use in the dark theme. */
  style: string;
  darkStyle?: string;
  /** As an elevation's. */
  offline?: boolean;
}

/** The services that the app calls. Each key of `config.json`, beside the page, replaces the one here. */
export interface Config {
  /** The first is shown unless a link names another. */
  elevation: Elevation[];
  basemaps: Basemap[];
  /** The address of a Photon API, or null to search by coordinates only. */
  search: string | null;
  /** The worldwide trees: `canopy`, a copy of its files with `{quadkey}`, the address of TileJSON, or null for none. */
  canopy: string | null;
}

const OPENFREEMAP = 'https://tiles.openfreemap.org/styles';

export const SAMPLE: Elevation = { id: 'sample', name: 'Sample: Cumberland Mountains', source: 'sample/tiles.json' };

export const SAMPLE_PLACE = 'the Cumberland Mountains in Tennessee';

export const config = signal<Config>({
  elevation: [
    { id: 'aws', name: 'World: AWS Terrain Tiles', source: 'aws' },
    { id: 'mapterhorn', name: 'World: Mapterhorn', source: 'mapterhorn' },
  ],
  basemaps: [
    { id: 'plain', name: 'Plain', style: `${OPENFREEMAP}/positron`, darkStyle: `${OPENFREEMAP}/fiord` },
    { id: 'streets', name: 'Streets', style: `${OPENFREEMAP}/liberty` },
  ],
  search: 'https://photon.komoot.io/api',
  canopy: 'canopy',
});

export async function loadConfig(reply: Promise<Response>): Promise<void> {
  try {
    const response = await reply;
    if (!response.ok) throw new Error(`The server answered ${response.status}.`);
    const loaded = { ...config.value, ...((await response.json()) as Partial<Config>) };
    if (![loaded.elevation, loaded.basemaps].every(Array.isArray)) {
      throw new Error('Its "elevation" and "basemaps" must be lists.');
    }
    config.value = loaded;
  } catch (error) {
    // Whoever wrote the file may have meant to keep requests away from the public services.
    config.value = { elevation: [], basemaps: [], search: null, canopy: null };
    notify(
      'config',
      'This site’s settings, config.json, could not be read, so only the sample is shown. Reload the page, or tell whoever runs it.',
      { cause: error },
    );
  }
}
