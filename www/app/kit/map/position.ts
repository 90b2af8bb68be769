export interface Position {
  lng: number;
  lat: number;
}

/** A corner of an outline. */
export type Corner = [lng: number, lat: number];

/** The same longitude, within ±180°. */
export const wrapped = (lng: number) => (Math.abs(lng) > 180 ? lng - 360 * Math.round(lng / 360) : lng);

/** The shorter way round, in degrees. */
export const turn = (from: number, to: number) => to - from - 360 * Math.round((to - from) / 360);
