/** What comes with an answer: what it takes for granted, and what each of its rows stands on. */

export type { Assumption } from '../../wasm/shadecast_answers.js';

/** What the codes in a table's `standsOn` stand for. A row without ground has a code beyond these. */
export const STANDS = ['ground', 'roof', 'wall', 'surface', 'mixed', 'above_roof', 'inside'] as const;
