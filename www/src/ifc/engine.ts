/** A worker in which ifc-lite turns the elements of one IFC file into triangles. It is bundled by itself. */

import { IfcAPI, initSync, type MeshDataJs } from '@ifc-lite/wasm';
import type { IfcOrder } from '../../wasm/shadecast_files.js';
import { nodeThreads } from '../core/node.js';
import { connect } from '../rpc/connect.js';
import { portOf, portOfNode } from '../rpc/port.js';

export interface EngineCalls {
  /** The pieces of the file that `Model::IFC_SHAPES` describes. It ends once it has more triangles than a model may. */
  shapes(module: WebAssembly.Module, order: IfcOrder): Float64Array<ArrayBuffer>[];
}

/** What ifc-lite finds on its first pass through a file. `jobs` has a record's number, start and end for each shape. */
interface FirstPass extends Record<'jobs' | 'voidKeys' | 'voidCounts' | 'voidValues', Uint32Array> {
  rtcOffset: Float64Array;
  needsShift: boolean;
  planeAngleToRadians: number;
}

const MAX_TRIANGLES = 1_000_000;
/** The elements that are shaped at once. */
const BATCH = 200;

/** Its element, its number of triangles and their corners. ifc-lite has y up, and counts from an `offset` with z up. */
function packed({ expressId, indices, positions, origin }: MeshDataJs, offset: number[]): Float64Array<ArrayBuffer> {
  const numbers = new Float64Array(2 + 3 * indices.length);
  numbers.set([expressId, indices.length / 3]);
  for (const [corner, index] of indices.entries()) {
    const along = (axis: number) => positions[3 * index + axis]! + origin[axis]!;
    numbers.set([along(0) + offset[0]!, offset[1]! - along(2), along(1) + offset[2]!], 2 + 3 * corner);
  }
  return numbers;
}

const shapes: EngineCalls['shapes'] = (module, { text, elements, unit }) => {
  initSync({ module });
  const engine = new IfcAPI();
  engine.setMergeLayers(true);
  engine.setSourceBytes(text);
  const found = engine.buildPrePassOnce(text) as FirstPass;
  const [x = 0, y = 0, z = 0] = found.needsShift ? found.rtcOffset : [];
  const wanted = new Set(elements);
  const jobs = found.jobs.filter((_, at) => wanted.has(found.jobs[at - (at % 3)]!));
  const voids = [found.voidKeys, found.voidCounts, found.voidValues] as const;
  const noStyles = [new Uint32Array(), new Uint8Array()] as const;
  const settings = [unit, x, y, z, found.needsShift, ...voids, ...noStyles, found.planeAngleToRadians] as const;

  const pieces = [];
  let count = 0;
  for (let first = 0; first < jobs.length && count <= MAX_TRIANGLES; first += 3 * BATCH) {
    const meshes = engine.processGeometryBatchFromSource(jobs.subarray(first, first + 3 * BATCH), ...settings);
    for (let index = 0; index < meshes.length && count <= MAX_TRIANGLES; index++) {
      const mesh = meshes.get(index)!;
      pieces.push(packed(mesh, [x, y, z]));
      count += mesh.triangleCount;
      mesh.free();
    }
    meshes.free();
  }
  return pieces;
};

// ifc-lite reports its every step, and what it leaves out is counted anyway.
console.log = console.info = console.warn = console.debug = () => {};

const threads = nodeThreads();
connect<object, EngineCalls>(threads ? portOfNode(threads.parentPort) : portOf(self as unknown as Worker), { shapes });
