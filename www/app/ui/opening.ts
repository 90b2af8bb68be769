import type { ShadeLayer } from 'shadecast/maplibre';

/** The most milliseconds that the controls wait for slow tiles. */
const PATIENCE = 800;

/**
 * Resolves when it is the controls' turn. A browser that has never drawn the like stands still for half a second over
 * them, so the first shadows go to the screen before.
 */
export function afterFirstShade(shade: ShadeLayer): Promise<unknown> {
  return new Promise((resolve) => {
    setTimeout(resolve, PATIENCE);
    shade.whenIdle().then(resolve, resolve);
    shade.on('shaded', () => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  });
}
