/** What comes with an answer: what it takes for granted, and what each of its rows stands on. */

/** Something that an answer takes for granted. */
export interface Assumption {
  code:
    | 'elevation-cells'
    | 'solid-heights'
    | 'guessed-heights'
    | 'default-heights'
    | 'no-buildings'
    | 'no-trees'
    | 'leaves';
  sentence: string;
}

/** @internal */
export const assumptionsIn = (json: string) => JSON.parse(json) as Assumption[];

/** What the codes in a table's `standsOn` stand for. A row without ground has a code beyond these. */
export const STANDS = ['ground', 'roof', 'wall', 'surface', 'mixed', 'above_roof', 'inside'] as const;

/** @internal That code. */
export const NO_STAND = 255;
