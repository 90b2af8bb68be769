/** Answers for many positions at once. */

import type { HoursQuestion, PositionColumns, Sight, StatesQuestion } from '../../wasm/shadecast_answers.js';
import type { JobContext, OnTerrain } from './context.js';

export function states(question: OnTerrain & StatesQuestion, { onProgress, stop }: JobContext) {
  return question.terrain.states(question, onProgress, stop);
}

export function hours(question: OnTerrain & HoursQuestion, { onProgress, stop }: JobContext) {
  return question.terrain.hours(question, onProgress, stop);
}

export function elevations(
  { terrain, positions, options }: OnTerrain & { positions: PositionColumns; options: Sight },
  { stop }: JobContext,
) {
  return terrain.elevations(positions, options, stop);
}

export function zoomForPositions({ terrain, positions }: OnTerrain & { positions: PositionColumns }) {
  return terrain.zoomForPositions(positions);
}
