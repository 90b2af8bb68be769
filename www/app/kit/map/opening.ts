import type { ShadeLayer } from 'shadecast/maplibre';

/** The most milliseconds that the controls wait for slow tiles. */
const PATIENCE = 800;

let open: () => void;

/** Resolves when the controls are about to be put on the page. */
export const controlsTurn = new Promise<void>((resolve) => (open = () => resolve()));

/**
 * Gives the controls their turn. A browser that has never drawn the like stands still for half a second over them, so
 * the first shadows go to the screen before.
 */
export function afterFirstShade(shade: ShadeLayer): Promise<void> {
  setTimeout(open, PATIENCE);
  shade.whenIdle().then(open, open);
  shade.on('shaded', () => requestAnimationFrame(() => requestAnimationFrame(open)));
  return controlsTurn;
}
