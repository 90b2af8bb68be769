import type {
  AlignQuestion,
  Eye,
  LngLat,
  PositionColumns,
  SensitivityQuestion,
  Sight,
} from '../../wasm/shadecast_answers.js';
import type { JobContext, OnTerrain } from './context.js';

export function align(question: OnTerrain & AlignQuestion, { stop }: JobContext) {
  return question.terrain.align(question, stop);
}

export function summit({ terrain, at, options }: OnTerrain & { at: LngLat; options: Sight }, { stop }: JobContext) {
  return terrain.summit(at, options, stop);
}

export function sensitivity(question: OnTerrain & SensitivityQuestion, { stop }: JobContext) {
  return question.terrain.sensitivity(question, stop);
}

export function ridges({ terrain, eye, options }: OnTerrain & { eye: Eye; options: Sight }, { stop }: JobContext) {
  return terrain.ridges(eye, options, stop);
}

export function sightings(
  { terrain, eye, positions, options }: OnTerrain & { eye: Eye; positions: PositionColumns; options: Sight },
  { stop }: JobContext,
) {
  return terrain.sightings(eye, positions, options, stop);
}
