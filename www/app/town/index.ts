/** What the rest of the app uses of the town, through `lazy.ts`. */

import '../styles/town.css';

export { Comparison } from './Comparison';
export { addModel, takeAsTrees } from './files';
export { Guesses } from './Guesses';
export { addTownLayers } from './layers';
export { isThing, PARTS, showThings, work } from './parts';
export { pinIsOnFace, pinOnFace } from './pin';
export { PlannedFields } from './PlannedFields';
export { drawsSolids } from './shown';
export { SkyMarks } from './SkyMarks';
export { townLayers } from './stack';
export { FacePanel, PlaceActions, SideAndFloor, Standing } from './Standing';
export { TakersPanel } from './TakersPanel';
export { takePoint } from './tools';
export { TownPanel } from './TownPanel';
