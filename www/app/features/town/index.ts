/** The town's code that loads on demand, through `lazy.ts`. */

import './town.css';

export { Comparison } from './Comparison';
export { Guesses } from './Guesses';
export { addTownLayers } from './layers';
export { addModel, addTrees, takeAsTrees } from './open';
export { pinIsOnFace, pinOnFace } from './pin';
export { PlannedFields } from './PlannedFields';
export { SkyMarks } from './SkyMarks';
export { FacePanel, PlaceActions, SideAndFloor, Standing } from './Standing';
export { TakersPanel } from './TakersPanel';
export { TownPanel } from './TownPanel';
