import type { OwnCanvas } from '../layers/own-canvas.js';

const VERTEX = `attribute vec2 corner; varying vec2 uv;
void main() { uv = vec2(corner.x, 1.0 - corner.y); gl_Position = vec4(2.0 * corner - 1.0, 0.0, 1.0); }`;
const FRAGMENT = `precision highp float; uniform sampler2D picture; varying vec2 uv;
void main() { gl_FragColor = texture2D(picture, uv); }`;

/** Carries pictures from a canvas of our own into a map that has only WebGL1, where they lie among its layers. */
export class Relay {
  #objects?: { program: WebGLProgram; corners: WebGLBuffer; texture: WebGLTexture };

  constructor(
    private readonly gl: WebGLRenderingContext,
    readonly own: OwnCanvas,
  ) {}

  /** Blends what `paint` draws in our canvas into the map's framebuffer. The map restores its own GL state. */
  carry(paint: () => void, { overEverything = false } = {}): void {
    const { gl, own } = this;
    own.clear(gl.drawingBufferWidth, gl.drawingBufferHeight);
    paint();
    const { program, corners, texture } = (this.#objects ??= this.#make());
    gl.useProgram(program);
    gl.bindBuffer(gl.ARRAY_BUFFER, corners);
    gl.enableVertexAttribArray(0);
    gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
    gl.activeTexture(gl.TEXTURE0);
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, true);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, own.canvas);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    if (overEverything) gl.disable(gl.DEPTH_TEST);
    gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4);
  }

  free(): void {
    const { gl } = this;
    this.own.free();
    if (!this.#objects) return;
    gl.deleteProgram(this.#objects.program);
    gl.deleteBuffer(this.#objects.corners);
    gl.deleteTexture(this.#objects.texture);
  }

  #make() {
    const { gl } = this;
    const [program, corners, texture] = [gl.createProgram(), gl.createBuffer(), gl.createTexture()];
    for (const [stage, source] of [[gl.VERTEX_SHADER, VERTEX] as const, [gl.FRAGMENT_SHADER, FRAGMENT] as const]) {
      const shader = gl.createShader(stage)!;
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
      gl.deleteShader(shader);
    }
    gl.bindAttribLocation(program, 0, 'corner');
    gl.linkProgram(program);
    gl.bindBuffer(gl.ARRAY_BUFFER, corners);
    gl.bufferData(gl.ARRAY_BUFFER, Float32Array.of(0, 0, 1, 0, 0, 1, 1, 1), gl.STATIC_DRAW);
    gl.bindTexture(gl.TEXTURE_2D, texture);
    // WebGL1 samples a texture of any size only so.
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE);
    return { program, corners, texture };
  }
}
