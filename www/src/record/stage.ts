import type { Map as MapLibreMap } from 'maplibre-gl';
import type { ShadeLayer } from '../maplibre/index.js';
import { takeCamera, type View } from './views.js';

/** A map that has neither drawn nor received anything for so many milliseconds waits for a server that hangs. */
const PATIENCE = 20_000;

const busy = new WeakSet<MapLibreMap>();

/** A map that is held still, at the size of the picture, and put back as it was afterwards. */
export class Stage {
  private readonly restore: () => void;
  private camera?: ReturnType<typeof takeCamera>;

  constructor(
    private readonly map: MapLibreMap,
    private readonly shade: ShadeLayer,
    width: number,
    height: number,
    private readonly signal?: AbortSignal,
  ) {
    if (busy.has(map)) throw new Error('This map is already being recorded. Wait for that to end, or cancel it.');
    busy.add(map);
    const container = map.getContainer();
    const { style, inert, clientWidth, clientHeight } = container;
    const [{ date, maxPixelRatio }, pixelRatio, size] = [shade, map.getPixelRatio(), [style.width, style.height]];
    this.restore = () => {
      [style.width, style.height] = size as [string, string];
      container.inert = inert;
      // Null hands the ratio back to the screen, which a map follows unless it was given one.
      map.setPixelRatio(pixelRatio === devicePixelRatio ? (null as unknown as number) : pixelRatio);
      shade.setMaxPixelRatio(maxPixelRatio).setDate(date);
      busy.delete(map);
    };

    // The picture shows the largest part of the view that has its shape. Smaller ones are scaled down from the screen's
    // resolution, since MapLibre's labels fall apart below it.
    const scale = Math.min(clientWidth / width, clientHeight / height) || 1;
    const [cssWidth, cssHeight] = [Math.round(width * scale), Math.round(height * scale)];
    map.stop();
    container.inert = true;
    [style.width, style.height] = [`${cssWidth}px`, `${cssHeight}px`];
    map.setPixelRatio(Math.max(1, (width + 0.5) / cssWidth));
    shade.setMaxPixelRatio(Infinity);
  }

  /** Moves the camera, and waits for the tiles and the labels of the new view. */
  async look(view: View): Promise<void> {
    (this.camera ??= takeCamera(this.map)).look(view);
    await this.settle();
  }

  /** Draws the map at an instant into a canvas, once every tile that it needs has arrived. */
  async capture(time: Date, into: CanvasRenderingContext2D): Promise<void> {
    const { map, shade } = this;
    shade.setDate(time);
    await this.unlessCancelled(shade.whenIdle());
    if (!map.loaded()) await this.whenIdle();
    const { failed } = shade.progress;
    if (failed > 0) {
      throw new Error(`${failed} elevation tiles failed to load, so shadows would be missing. Check the connection.`);
    }
    // A WebGL canvas can be read only in the task that drew it.
    map.redraw();
    const { width, height } = into.canvas;
    into.fillStyle = '#0f1423';
    into.fillRect(0, 0, width, height);
    into.imageSmoothingQuality = 'high';
    into.drawImage(map.getCanvas(), 0, 0, width, height);
  }

  /** Waits until the basemap's labels have found their places at the new size. */
  async settle(): Promise<void> {
    this.map.triggerRepaint();
    await this.whenIdle();
  }

  /** The credits of every source on the map, as plain text. */
  credit(): string {
    const ids = Object.keys(this.map.getStyle().sources);
    const marked = [...ids.map((id) => this.map.getSource(id)?.attribution), this.shade.terrain?.info.attribution];
    const plain = marked.map((html) =>
      new DOMParser().parseFromString(html ?? '', 'text/html').body.textContent.trim(),
    );
    // A terrain with the basemap's buildings repeats the basemap's credit within its own.
    const isRepeated = (text: string) => plain.some((other) => other !== text && other.includes(text));
    return [...new Set(plain)].filter((text) => text && !isRepeated(text)).join(' · ');
  }

  close(): void {
    this.camera?.release();
    this.restore();
  }

  private async whenIdle(): Promise<void> {
    const { map } = this;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let giveUp: (reason: Error) => void;
    const hung = new Promise((_, reject) => (giveUp = reject));
    const problem = `The basemap has not answered for ${PATIENCE / 1000} s. Check the connection, or record without it.`;
    const wait = () => (clearTimeout(timer), (timer = setTimeout(() => giveUp(new Error(problem)), PATIENCE)));
    const signs = ['render', 'data'] as const;
    signs.forEach((sign) => map.on(sign, wait));
    wait();
    await this.unlessCancelled(Promise.race([map.once('idle'), hung])).finally(() => {
      clearTimeout(timer);
      signs.forEach((sign) => map.off(sign, wait));
    });
  }

  private async unlessCancelled(work: unknown): Promise<void> {
    const { signal } = this;
    signal?.throwIfAborted();
    let stop = () => {};
    const cancelled = new Promise<void>((resolve) => (stop = resolve));
    signal?.addEventListener('abort', stop);
    await Promise.race([work, cancelled]).finally(() => signal?.removeEventListener('abort', stop));
    signal?.throwIfAborted();
  }
}
