export type Format = 'mp4' | 'webm' | 'gif';

/** Turns what a canvas shows, frame after frame, into a file. Only encoded frames are kept. */
export interface Encoder {
  readonly format: Format;
  /** Resolves when the encoder is ready for the next frame. */
  addFrame(index: number): Promise<void> | void;
  finish(): Promise<Blob> | Blob;
  cancel?(): Promise<void>;
}

/** The encoders are fetched on first use: most pages never record. */
export async function openEncoder(format: Format, canvas: CanvasRenderingContext2D, fps: number): Promise<Encoder> {
  if (format === 'gif') return (await import('./gif.js')).openGif(canvas, fps);
  return (await import('./video.js')).openVideo(format, canvas.canvas, fps);
}
