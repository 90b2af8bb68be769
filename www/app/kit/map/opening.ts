import type { ShadeLayer } from 'shadecast/maplibre';

/** The most milliseconds that the controls wait for slow tiles. */
const PATIENCE = 800;

let open: () => void;

/** Resolves when the controls are about to be put on the page. */
export const controlsTurn = new Promise<void>((resolve) => (open = () => resolve()));

/**
 * Gives the controls their turn. A browser with an empty shader cache stands still for half a second when it first
 * draws them, so the first shadows go to the screen before they do.
 */
export function afterFirstShade(shade: ShadeLayer): Promise<void> {
  setTimeout(open, PATIENCE);
  shade.whenIdle().then(open, open);
  shade.on('shaded', () => requestAnimationFrame(() => requestAnimationFrame(open)));
  return controlsTurn;
}
