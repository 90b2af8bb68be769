/** What the page and the service worker in `www/service` both know. */

/** The name of each saved area's cache begins so. */
export const AREA_CACHE = 'shadecast-area-';

export type Order =
  /** From now on, keep the answers to this page's requests in a cache. */
  | { do: 'record'; cache: string }
  | { do: 'stop' }
  /** An area has come or gone. */
  | { do: 'look' }
  /** To a waiting release. */
  | { do: 'take-over' };

export interface Reply {
  refusal?: 'other-pages' | 'interrupted' | 'full';
}
