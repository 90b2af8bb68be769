// Whole frames of a MapLibre map from above, pitched and on 3D terrain: repainted, with a new time, and orbiting.
import { shared } from '../../www/tests/support/index.mjs';
import { runStandalone } from '../standalone.mjs';

await runStandalone('frames', { tyrol: shared('terrain/tyrol'), basemap: shared('samples/basemap') });
