/** Opens a GeoPackage, a Shapefile, FlatGeobuf or GeoParquet, and asks what the file leaves open. */

import { signal } from '@preact/signals';
import { vectorLayers, type VectorLayer } from 'shadecast';
import type { Files } from '../../kit/state/parts';
import { withProgress } from '../../kit/work/job';
import { vectorFile } from '../../model/scene/vectors';
import { panel, whenClosed } from '../../model/view/workspace';

export const USES = { buildings: 'Buildings', trees: 'Trees', markers: 'Markers' };
export type Use = keyof typeof USES;

type Choice = { layer?: string; crs?: string };

/** Who opens a file for each use. */
export type Users = Record<Use | 'streets' | 'result', (files: Files, choice: Choice) => Promise<void>>;

export interface Question {
  files: Files;
  /** Those with points or polygons. */
  layers: VectorLayer[];
  /** Whether the file has other layers too, so that the chosen one must be named. */
  hasSeveral: boolean;
  /** What the person has asked for already. */
  use?: Use;
  users: Users;
}

export const question = signal<Question | null>(null);

whenClosed('vectors', () => (question.value = null));

/** The sidecars that are read. Spatial indexes and metadata are not. */
const PART = /\.(dbf|shx|prj|cpg|gpkg-wal)$/i;

/** What surveys call their trees. */
const NAMES_OF_TREES =
  /(^|[^a-z])(trees?|woods?|baum|b(ä|ae)ume|baumkataster|arbres?|bomen|[aá]rboles|alberi)([^a-z]|$)/i;

export const usesOf = ({ kinds }: VectorLayer): Use[] => [
  ...(kinds.includes('polygons') ? (['buildings'] as const) : []),
  ...(kinds.includes('points') ? (['markers'] as const) : []),
  'trees',
];

export function likeliestUse(layer: VectorLayer): Use {
  if (NAMES_OF_TREES.test(layer.name)) return 'trees';
  return layer.kinds.find((kind) => kind !== 'lines') === 'points' ? 'markers' : 'buildings';
}

export async function openVectors([file, ...beside]: Files, users: Users, use?: Use): Promise<void> {
  const files: Files = [file, ...beside.filter(({ name }) => PART.test(name))];
  const all = await withProgress(`Reading ${file.name}`, (options) => vectorLayers(files, options));
  if (!all) return;
  if (all.length === 1 && all[0]!.result && !use) return users.result(files, {});
  const layers = all.filter(({ kinds }) => kinds.some((kind) => kind !== 'lines'));
  const [only, second] = layers;
  const lines = all.find(({ kinds }) => kinds.includes('lines'));
  if (!only && lines && !use) return users.streets(files, { layer: lines.name });
  if (!only) {
    const error = new Error(`Cannot read ${file.name}: it has no points and no polygons.`);
    throw Object.assign(error, { code: 'file-unreadable' });
  }
  const asked = { files, layers, hasSeveral: all.length > 1, use, users };
  // A name is too weak a reason to take a layer for trees without asking.
  const sure = use ?? (likeliestUse(only) === 'trees' ? undefined : likeliestUse(only));
  if (!second && only.hasCrs && sure) return openLayer(asked, only, sure);
  question.value = asked;
  panel.value = 'vectors';
}

export function openLayer({ files, hasSeveral, users }: Question, layer: VectorLayer, use: Use, crs?: string) {
  // Each use gets a file of its own, by which the scene tells it from the same file's other layers.
  const [file, ...beside] = files;
  const own: Files = [new File([file], file.name, { lastModified: file.lastModified }), ...beside];
  const choice = { ...(hasSeveral && { layer: layer.name }), ...(crs && { crs }) };
  const remembered = vectorFile(...own);
  remembered.layer.value = choice.layer;
  remembered.crs.value = choice.crs;
  return users[use](own, choice);
}
