import type { Signal } from '@preact/signals';
import type { FunctionComponent } from 'preact';
import type { Place } from 'shadecast';
import type { Survey } from '../../model/question/survey';

/** The places in the place's panel that the shell may fill. */
export interface PlaceSlots {
  /** Under the hours of a day, and under the charts of a year. */
  Range?: FunctionComponent;
  /** Drawn on the skyline's chart. `x` and `y` take an azimuth and an altitude to the chart. */
  SkyMarks?: FunctionComponent<{ place: Place; x: (azimuth: number) => number; y: (altitude: number) => number }>;
  /** Further facts, under each answer. */
  Facts?: FunctionComponent<Survey>;
  /** Buttons, under the answer and its warnings. */
  Actions?: FunctionComponent<Survey>;
  /** More buttons, which lead on from the place to a job. */
  Jobs?: FunctionComponent<Survey>;
  /** Controls for how the pin stands, above its height. */
  Stance?: FunctionComponent;
  /** Under the solar array's tilt and azimuth, which it may set. */
  ArrayOffer?: FunctionComponent<{ place: Place; tilt: Signal<number>; azimuth: Signal<number> }>;
}

/** What each of the panel's answers is given. */
export type AnswerProps = Survey & { slots: PlaceSlots };
