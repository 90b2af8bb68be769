import type * as Module from '../../wasm/shadecast_answers.js';
import type { Energy, PanelOptions, SurveyedPlace, WebPlace } from '../../wasm/shadecast_answers.js';
import type { LngLat } from '../core/lng-lat.js';
import { checkBody, type Body } from '../core/moon.js';
import { timeOf, type Span } from '../core/sun.js';
import type { Assumption } from './assumptions.js';

export type { Energy, PanelOptions };

/** @internal The members that a worker needs. */
export const plainPanel = ({ tilt, azimuth, year, turbidity, albedo }: PanelOptions): PanelOptions => ({
  tilt,
  azimuth,
  year,
  turbidity,
  albedo,
});

/** What a place lies on. */
export interface StandsOn extends Required<Pick<Module.StandsOn, 'kind' | 'covered'>> {
  /** The building's name, if it has one. It is the file's own text: never put it in a page as HTML. */
  name: string;
  /** The metres by which a roof is above the bare ground. */
  aboveGround: number;
  /** The face's own, in degrees. A level face is said to look toward the equator. */
  tilt: number;
  azimuth: number;
}

/** A building whose real height would make a place's answer surer. */
export interface GuessedBuilding extends Pick<Module.GuessedBuilding, 'name' | 'hours' | 'outline'> {
  /** Whether the place is on its roof or its wall. */
  isOwn: boolean;
  /** The metres that it is taken to have, and those between which it probably lies. */
  height: number;
  heightRange: [low: number, high: number];
  /** Metres and degrees from north to a `position` within it. A feature of the kind `height` there corrects it. */
  distance: number;
  azimuth: number;
  position: LngLat;
}

/** Something that hides the sun from a place. */
export interface Taker extends Omit<Module.Taker, 'id' | 'distance_m' | 'azimuth_deg' | 'position'> {
  /** Metres and degrees from north to the part of it that takes most, and where that is. */
  distance: number;
  azimuth: number;
  position: LngLat;
}

const positionOf = ({ lon, lat }: Module.LonLat): LngLat => ({ lng: lon, lat });

/** The module keeps heights in single precision, whose 9.1 would show as 9.100000381. */
const metresOf = (single: number) => Number(single.toPrecision(7));

function takerOf({ distance_m: distance, azimuth_deg: azimuth, position, ...same }: Module.Taker): Taker {
  return { ...same, distance, azimuth, position: positionOf(position) };
}

/** @internal */
export function guessedBuildingOf(building: Module.GuessedBuilding): GuessedBuilding {
  const { name, hours, outline, is_own: isOwn, distance_m: distance, azimuth_deg: azimuth } = building;
  const [low, high] = building.height_range_m;
  return {
    name,
    hours,
    outline,
    isOwn,
    distance,
    azimuth,
    position: positionOf(building.position),
    height: metresOf(building.height_m),
    heightRange: [metresOf(low), metresOf(high)],
  };
}

/** A place with its skyline. It answers for any date at once, without the terrain. */
export class Place {
  /** The ground, in metres above sea level. */
  readonly elevation: number;
  /** The terrain zoom at which it was surveyed. */
  readonly zoom: number;
  /** The skyline's altitude at each whole degree of azimuth, clockwise from north. */
  readonly horizon: number[];
  /** The metres to the skyline at each whole degree. */
  readonly horizonDistance: number[];
  /** At each whole degree, the altitudes of the crowns that stand above the skyline. */
  readonly crowns: [low: number, high: number][][];
  /** The same of the solids with sky beneath them: raised parts, bridges and balconies. */
  readonly overhangs: [low: number, high: number][][];
  /** A window's is on the outer face of its wall. */
  readonly position: LngLat;
  readonly facing?: number;
  readonly standsOn: StandsOn;
  /** Of a place that faces some way, in percent, with trees in leaf: 39.6 in the open. */
  readonly verticalSkyComponent?: number;
  /** The vertical sky component with bare trees. */
  readonly verticalSkyComponentBare?: number;
  /** What its answers take for granted. */
  readonly assumptions: Assumption[];
  readonly #handle: WebPlace;

  /** @internal */
  constructor(handle: WebPlace) {
    this.#handle = handle;
    const facts = handle.facts();
    this.elevation = facts.elevation;
    this.zoom = facts.zoom;
    this.horizon = facts.horizon;
    this.horizonDistance = facts.horizonDistance;
    this.crowns = facts.crowns;
    this.overhangs = facts.overhangs;
    this.facing = facts.facing;
    this.verticalSkyComponent = facts.verticalSkyComponent;
    this.verticalSkyComponentBare = facts.verticalSkyComponentBare;
    this.assumptions = facts.assumptions;
    const { kind, name, covered = false, position, above_ground_m: aboveGround, tilt_deg: tilt } = facts.standsOn;
    const azimuth = facts.standsOn.azimuth_deg ?? (position.lat < 0 ? 0 : 180);
    this.standsOn = { kind, name, aboveGround, tilt, azimuth, covered };
    this.position = positionOf(position);
  }

  /** @internal The place as a worker takes it. */
  surveyed(): SurveyedPlace {
    return this.#handle.surveyed();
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
    return this.#handle.intervals(timeOf(from), timeOf(to));
  }

  /** The spans in which the sun shines through crowns that take half of its light or more. */
  dappled(from: Date, to: Date): Span[] {
    return this.#handle.dappled(timeOf(from), timeOf(to));
  }

  /** The hours of sun within a period of up to a year. Light through crowns counts at its share. */
  hours(from: Date, to: Date): number {
    return this.#handle.hours(timeOf(from), timeOf(to));
  }

  /** What hides the sun within a period of up to a year, with the most hours first. */
  takers(from: Date, to: Date): Taker[] {
    return this.#handle.takers(timeOf(from), timeOf(to)).map(takerOf);
  }

  /** The `hours` if the buildings whose heights are guessed are high, and if they are low. */
  hoursRange(from: Date, to: Date): [low: number, high: number] {
    return this.#handle.hoursRange(timeOf(from), timeOf(to));
  }

  /** The guessed buildings on which the sun of a period depends, those that matter most first. */
  guessedBuildings(from: Date, to: Date): GuessedBuilding[] {
    return this.#handle.guessedBuildings(timeOf(from), timeOf(to)).map(guessedBuildingOf);
  }

  /**
   * Why the answers for a period of up to a year may be wrong, the gravest first. With an IANA `timeZone`, those of a
   * day name the clock times that are in doubt.
   */
  warnings(from: Date, to: Date, timeZone?: string): string[] {
    return this.#handle.warnings(timeOf(from), timeOf(to), timeZone);
  }

  /** The spans of direct sun between each of `edges`, such as local midnights, and the next. */
  days(edges: Date[]): Span[][] {
    return edges.slice(1).map((end, day) => this.intervals(edges[day]!, end));
  }

  /** A year of clear skies on a panel here. */
  energy(panel: PanelOptions): Energy {
    return this.#handle.energy(panel);
  }

  /** What `shadecast point` prints for the days between `edges`, with clock times of an IANA `timeZone`. */
  report(edges: Date[], format: 'json' | 'csv', timeZone = 'UTC'): string {
    return this.#handle.report(Float64Array.from(edges, timeOf), format === 'csv', timeZone);
  }

  /** The text of an iCalendar file with the real sunrise and sunset of each day between `edges`. */
  calendar(edges: Date[], { name, timeZone = 'UTC' }: { name?: string; timeZone?: string } = {}): string {
    return this.#handle.calendar(Float64Array.from(edges, timeOf), name, Date.now(), timeZone);
  }

  /** The skyline as the text of a file: plain CSV, or what PVGIS, PVsyst or a solar forecast imports. */
  horizonFile(format: 'csv' | 'pvgis' | 'pvsyst' | 'forecast-solar' | 'open-meteo'): string {
    return this.#handle.horizonFile(format);
  }
}
