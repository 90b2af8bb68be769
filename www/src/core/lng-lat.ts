export type { LngLat } from '../../wasm/shadecast.js';

/** @internal A position alone, without the methods and other members that a map's own class has. */
export const plainPosition = ({ lng, lat }: { lng: number; lat: number }) => ({ lng, lat });
