import type { WebPlace } from '../../wasm/shadecast_answers.js';
import { isoClock } from '../core/clock.js';
import type { LngLat } from '../core/lng-lat.js';
import { checkBody, type Body } from '../core/moon.js';
import { spansOf, timeOf, type Span } from '../core/sun.js';
import type { Assumption } from './assumptions.js';

export interface PanelOptions {
  /** Degrees from 0 (flat) to 90 (upright). */
  tilt: number;
  /** Where it faces, in degrees clockwise from north. */
  azimuth: number;
  year: number;
  /** Linke turbidity: 2 is clean mountain air, 5 is haze, and 3 is taken if absent. */
  turbidity?: number;
  /** The share of light that the ground reflects: 0.2 if absent. */
  albedo?: number;
}

/** Clear-sky kWh/m² for each month from January. Clouds are not counted. */
export interface Energy {
  /** With a flat horizon. */
  open: number[];
  /** Behind the place's skyline. */
  shaded: number[];
}

/** What a place lies on. */
export interface StandsOn {
  /** `surface` is a surface model, which does not tell ground from roofs. */
  kind: 'ground' | 'roof' | 'wall' | 'surface';
  /** That of the building, if it has one. It is the file's own text: never put it in a page as HTML. */
  name: string;
  /** The metres by which a roof is above the bare ground. */
  aboveGround: number;
  /** The face's own, in degrees. A level face is said to look toward the equator. */
  tilt: number;
  azimuth: number;
  /** Whether a building or a part of one is above it, as in a passage or under a balcony. */
  covered: boolean;
}

/** A building whose real height would make a place's answer surer. */
export interface GuessedBuilding {
  /** What its source calls it, if anything. */
  name: string;
  /** Whether the place is on its roof or its wall. */
  isOwn: boolean;
  /** The metres that it is taken to have, and those between which it probably lies. */
  height: number;
  heightRange: [low: number, high: number];
  /** Of sun, by which the low and the high town differ where it stands. */
  hours: number;
  /** Metres and degrees from north to a `position` within it. A feature of the kind `height` there corrects it. */
  distance: number;
  azimuth: number;
  position: LngLat;
  outline: [lng: number, lat: number][];
}

/** Something that hides the sun from a place. */
export interface Taker {
  /** `surface` is something in a raster of heights above the ground, and `wall` the place's own. */
  kind: 'terrain' | 'building' | 'tree' | 'surface' | 'wall';
  /** What its source calls it, if anything. */
  name: string;
  /** A name for any taker, such as `Ridge to the south-east`. */
  label: string;
  /** Whether it is a building whose height is guessed. */
  guessed: boolean;
  /** Of sun that it takes. */
  hours: number;
  /** Metres and degrees from north to the part of it that takes most, and where that is. */
  distance: number;
  azimuth: number;
  position: LngLat;
  /** A thing's closed outline, or else the line of its crest. */
  outline: [lng: number, lat: number][];
  /** The sky that it hides, at each quarter of a degree of azimuth. */
  sky: [azimuth: number, low: number, high: number][];
}

type Surroundings = [
  position: [lng: number, lat: number],
  facing: number | null,
  standsOn: [
    StandsOn['kind'],
    name: string,
    aboveGround: number,
    tilt: number,
    azimuth: number | null,
    covered: boolean,
  ],
  skyComponents: (number | null)[],
  distances: number[],
  crowns: [low: number, high: number][][],
  assumptions: Assumption[],
];

/** Where something is, as Rust writes it. */
interface PlainWhere {
  distance_m: number;
  azimuth_deg: number;
  position: { lon: number; lat: number };
}

type Where = Pick<Taker, 'distance' | 'azimuth' | 'position'>;
type PlainTaker = Omit<Taker, keyof Where> & PlainWhere;
type PlainGuess = Pick<GuessedBuilding, 'name' | 'hours' | 'outline'> &
  PlainWhere & { is_own: boolean; height_m: number; height_range_m: [number, number] };

function located<Plain extends PlainWhere>({ distance_m, azimuth_deg, position, ...rest }: Plain) {
  return { ...rest, distance: distance_m, azimuth: azimuth_deg, position: { lng: position.lon, lat: position.lat } };
}

/** A place with its skyline. It answers for any date at once, without the terrain. */
export class Place {
  /** The ground, in metres above sea level. */
  readonly elevation: number;
  /** The terrain zoom at which it was surveyed. */
  readonly zoom: number;
  /** The skyline's altitude at each whole degree of azimuth, clockwise from north. */
  readonly horizon: number[];
  /** The metres to the skyline at each of those. */
  readonly horizonDistance: number[];
  /** At each of those, the altitudes of the crowns that stand above the skyline. */
  readonly crowns: [low: number, high: number][][];
  /** A window's is on the outer face of its wall. */
  readonly position: LngLat;
  readonly facing?: number;
  readonly standsOn: StandsOn;
  /** Of a place that faces some way, in percent, with trees in leaf: 39.6 in the open. */
  readonly verticalSkyComponent?: number;
  /** The same with bare trees. */
  readonly verticalSkyComponentBare?: number;
  /** What its answers take for granted. */
  readonly assumptions: Assumption[];
  readonly #handle: WebPlace;

  /** @internal */
  constructor(handle: WebPlace) {
    this.#handle = handle;
    this.elevation = handle.elevation;
    this.zoom = handle.zoom;
    this.horizon = [...handle.horizon()];
    const [[lng, lat], facing, face, sky, distances, crowns, assumptions] = JSON.parse(
      handle.surroundings(),
    ) as Surroundings;
    const [kind, name, aboveGround, tilt, azimuth, covered] = face;
    this.assumptions = assumptions;
    [this.position, this.horizonDistance, this.crowns] = [{ lng, lat }, distances, crowns];
    this.standsOn = { kind, name, aboveGround, tilt, azimuth: azimuth ?? (lat < 0 ? 0 : 180), covered };
    [this.facing, this.verticalSkyComponent, this.verticalSkyComponentBare] = [facing, ...sky].map(
      (value) => value ?? undefined,
    );
  }

  /** @internal The place as a worker takes it. */
  packed(): Uint8Array {
    return this.#handle.pack();
  }

  /** The same place, whose states, intervals, hours, reports and calendar are those of the sun or of the moon. */
  litBy(body: Body): Place {
    return new Place(this.#handle.litBy(checkBody(body)));
  }

  /** Whether the centre of the sun stands above the skyline, and more than half of its light passes any crowns. */
  inSun(date: Date): boolean {
    return this.#handle.inSun(timeOf(date));
  }

  /** Every span of direct sun within a period of up to a year, to the second. */
  intervals(from: Date, to: Date): Span[] {
    return spansOf(this.#handle.intervals(timeOf(from), timeOf(to)));
  }

  /** The spans in which the sun shines through crowns that take half of its light or more. */
  dappled(from: Date, to: Date): Span[] {
    return spansOf(this.#handle.dappled(timeOf(from), timeOf(to)));
  }

  /** The hours of sun within a period of up to a year. Light through crowns counts at its share. */
  hours(from: Date, to: Date): number {
    return this.#handle.hours(timeOf(from), timeOf(to));
  }

  /** What hides the sun within a period of up to a year, with the most hours first. */
  takers(from: Date, to: Date): Taker[] {
    return (JSON.parse(this.#handle.takers(timeOf(from), timeOf(to))) as PlainTaker[]).map(located);
  }

  /** The `hours` if the buildings whose heights are guessed are high, and if they are low. */
  hoursRange(from: Date, to: Date): [low: number, high: number] {
    return [...this.#handle.hoursRange(timeOf(from), timeOf(to))] as [number, number];
  }

  /** The guessed buildings on which the sun of a period depends, those that matter most first. */
  guessedBuildings(from: Date, to: Date): GuessedBuilding[] {
    const found = JSON.parse(this.#handle.guessedBuildings(timeOf(from), timeOf(to))) as PlainGuess[];
    return found.map(located).map(({ is_own, height_m, height_range_m, ...rest }) => ({
      ...rest,
      isOwn: is_own,
      height: height_m,
      heightRange: height_range_m,
    }));
  }

  /**
   * Why the answers for a period of up to a year may be wrong, the gravest first. With an IANA `timeZone`, those of a
   * day name the clock times that are in doubt.
   */
  warnings(from: Date, to: Date, timeZone?: string): string[] {
    return this.#handle.warnings(timeOf(from), timeOf(to), timeZone === undefined ? undefined : isoClock(timeZone));
  }

  /** The spans of direct sun between each of `edges`, such as local midnights, and the next. */
  days(edges: Date[]): Span[][] {
    return edges.slice(1).map((end, day) => this.intervals(edges[day]!, end));
  }

  energy({ tilt, azimuth, turbidity, albedo, year }: PanelOptions): Energy {
    const months = [...this.#handle.energy(tilt, azimuth, turbidity, albedo, year)];
    return { open: months.slice(0, 12), shaded: months.slice(12) };
  }

  /** What `shadecast point` prints for the days between `edges`, with clock times of an IANA `timeZone`. */
  report(edges: Date[], format: 'json' | 'csv', timeZone = 'UTC'): string {
    return this.#handle.report(Float64Array.from(edges, timeOf), format === 'csv', timeZone, isoClock(timeZone));
  }

  /** The text of an iCalendar file with the real sunrise and sunset of each day between `edges`. */
  calendar(edges: Date[], { name, timeZone = 'UTC' }: { name?: string; timeZone?: string } = {}): string {
    const title = name ?? `${this.position.lat.toFixed(5)}, ${this.position.lng.toFixed(5)}`;
    return this.#handle.calendar(Float64Array.from(edges, timeOf), title, Date.now(), isoClock(timeZone));
  }

  /** The skyline as the text of a file: plain CSV, or what PVGIS or PVsyst imports. */
  horizonFile(format: 'csv' | 'pvgis' | 'pvsyst'): string {
    return this.#handle.horizonFile(format);
  }
}
