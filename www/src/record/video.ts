import {
  BufferTarget,
  CanvasSource,
  getFirstEncodableVideoCodec,
  Mp4OutputFormat,
  Output,
  Quality,
  WebMOutputFormat,
  type VideoCodec,
} from 'mediabunny';
import type { Encoder } from './encoder.js';

type Container = 'mp4' | 'webm';

/** Only the codecs that players expect in each container. */
const CODECS: Record<Container, VideoCodec[]> = { mp4: ['avc'], webm: ['vp9', 'vp8', 'av1'] };

/** Relief is fine detail all over the picture, and turns to mush at the rates that suit a camera's film. */
const BITS_PER_PIXEL = 0.2;
const BITRATE = { min: 1_500_000, max: 60_000_000 };

/** An encoder for the container asked for or, if the browser has no codec for it, for the other one. */
export async function openVideo(wanted: Container, canvas: HTMLCanvasElement, fps: number): Promise<Encoder> {
  const { width, height } = canvas;
  const bitrate = Math.min(Math.max(Math.round(width * height * fps * BITS_PER_PIXEL), BITRATE.min), BITRATE.max);
  const quality = new Quality({ bitrate });

  for (const format of [wanted, wanted === 'mp4' ? 'webm' : 'mp4'] as const) {
    const codec = await getFirstEncodableVideoCodec(CODECS[format], { width, height, quality });
    if (!codec) continue;
    const output = new Output({
      format: format === 'mp4' ? new Mp4OutputFormat({ fastStart: 'in-memory' }) : new WebMOutputFormat(),
      target: new BufferTarget(),
    });
    const source = new CanvasSource(canvas, { codec, quality, keyFrameInterval: 1, latencyMode: 'quality' });
    output.addVideoTrack(source, { frameRate: fps });
    await output.start();
    return {
      format,
      addFrame: (index) => source.add(index / fps, 1 / fps),
      async finish() {
        await output.finalize();
        return new Blob([output.target.buffer!], { type: output.format.mimeType });
      },
      cancel: () => output.cancel(),
    };
  }
  throw new Error(
    isSecureContext
      ? `This browser cannot encode video at ${width} × ${height}. Choose a smaller size, or GIF.`
      : 'Browsers encode video only on HTTPS pages and on localhost. Choose GIF, or open the page over HTTPS.',
  );
}
