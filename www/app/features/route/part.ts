/** How the route is stored in a scene. The names are public; see docs/reference/scenes.md. */

import { applySettings, oneOf, settingsOf, within, type Choices, type Part } from '../../kit/state/parts';
import { climb, CLIMBS, routeFile, showRoute, speed, SPEEDS, timing } from './route';

const routeChoices: Choices = {
  timing: [timing, oneOf(['own', 'pace'])],
  speed: [speed, within(SPEEDS.min, SPEEDS.max)],
  climb: [climb, within(CLIMBS.min, CLIMBS.max)],
};

export const ROUTE_PART: Part = {
  single: true,
  layers: () => (routeFile.value ? [{ files: [routeFile.value], settings: settingsOf(routeChoices) }] : []),
  prepare:
    ([layer]) =>
    () => {
      showRoute(layer?.files[0] ?? null);
      applySettings(routeChoices, layer?.settings);
    },
};
