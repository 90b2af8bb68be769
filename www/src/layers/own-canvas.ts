/** A WebGL2 canvas of our own, for a map that lends no such context. */
export class OwnCanvas {
  readonly gl: WebGL2RenderingContext;
  readonly #leaving = new AbortController();

  /** Throws if the browser has no WebGL2. */
  constructor(
    readonly canvas: HTMLCanvasElement,
    context: { lost(): void; restored(gl: WebGL2RenderingContext): void },
  ) {
    const gl = canvas.getContext('webgl2', { antialias: false, depth: false });
    if (!gl) throw new Error('Shadecast needs WebGL2, which this browser lacks or has turned off.');
    this.gl = gl;
    const { signal } = this.#leaving;
    canvas.addEventListener('webglcontextlost', (event) => (event.preventDefault(), context.lost()), { signal });
    canvas.addEventListener('webglcontextrestored', () => context.restored(gl), { signal });
  }

  /** Makes the canvas so many device pixels large, empty, and what is drawn to next. */
  clear(width: number, height: number): void {
    const { canvas, gl } = this;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clearColor(0, 0, 0, 0);
    gl.clear(gl.COLOR_BUFFER_BIT);
  }

  free(): void {
    this.#leaving.abort();
    // A page may hold only a few contexts, and this one would linger until it is collected.
    this.gl.getExtension('WEBGL_lose_context')?.loseContext();
  }
}
