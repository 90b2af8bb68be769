/** WebGPU as a device that runs the answers' kernels. `src/compute/mod.rs` lists the buffers that they see. */

import type { KernelDevice, KernelWork } from '../../wasm/shadecast_answers.js';

// WebGPU's flags, which TypeScript's library lacks.
const USAGE = { mapRead: 0x1, copySource: 0x4, copyTarget: 0x8, uniform: 0x40, storage: 0x80 };
const MAP_READ = 0x1;
const COMPUTE_STAGE = 0x4;

const READ = 'read-only-storage';
const BINDINGS: GPUBufferBindingType[] = ['uniform', READ, 'storage', 'storage', READ, READ, READ, READ];
const RESULT_BINDING = 3;

const ERROR_KINDS: GPUErrorFilter[] = ['validation', 'internal', 'out-of-memory'];

/** Opens the most powerful GPU. The message of its error is a clause that follows "since". */
export async function openGpu(): Promise<KernelDevice> {
  const adapter = await globalThis.navigator?.gpu?.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) throw new Error('WebGPU offers no GPU here');
  const { description, vendor, architecture } = adapter.info;
  const name = description || `${vendor} ${architecture}`.trim() || 'the GPU';
  const { maxBufferSize, maxStorageBufferBindingSize } = adapter.limits;
  const device = await adapter
    .requestDevice({ requiredLimits: { maxBufferSize, maxStorageBufferBindingSize } })
    .catch((cause: Error) => {
      throw new Error(`${name} could not be opened (${cause.message})`, { cause });
    });
  return new Device(device, name, !adapter.info.isFallbackAdapter);
}

class Device implements KernelDevice {
  readonly largestBuffer: number;
  readonly #layout: GPUBindGroupLayout;
  /** By source, and then by entry point. */
  readonly #pipelines = new Map<string, Map<string, GPUComputePipeline>>();
  /** By binding. Each grows when some work needs more. */
  readonly #buffers: GPUBuffer[] = [];
  /** Settles when all work so far is in the device's queue. */
  #queued: Promise<unknown> = Promise.resolve();
  /** The first thing that went wrong. Nothing that the device gives afterwards is trusted. */
  #failure?: Error;

  constructor(
    private readonly device: GPUDevice,
    readonly name: string,
    readonly isHardware: boolean,
  ) {
    this.largestBuffer = Math.min(device.limits.maxBufferSize, device.limits.maxStorageBufferBindingSize);
    this.#layout = device.createBindGroupLayout({
      entries: BINDINGS.map((type, binding) => ({
        binding,
        visibility: COMPUTE_STAGE,
        buffer: { type, hasDynamicOffset: type === 'uniform' },
      })),
    });
    void device.lost.then(({ message }) => (this.#failure ??= new Error(`the device was lost. ${message}`)));
  }

  async run(work: KernelWork): Promise<Float32Array> {
    // Later work may replace this work's tiles, so it waits while this work's kernels compile.
    const queued = this.#queued.then(async () => this.#queue(work, await this.#compile(work)));
    this.#queued = queued;
    let result: GPUBuffer | undefined;
    try {
      const { copy, errors } = await queued;
      result = copy;
      const [mapping] = await Promise.allSettled([result.mapAsync(MAP_READ)]);
      const error = (await errors).find(Boolean);
      if (error) throw new Error(error.message);
      if (mapping.status === 'rejected') throw mapping.reason;
      if (this.#failure) throw this.#failure;
      return new Float32Array(result.getMappedRange().slice(0));
    } catch (error) {
      throw (this.#failure ??= error as Error);
    } finally {
      result?.destroy();
    }
  }

  close(): void {
    this.device.destroy();
  }

  /** Compiling in the background leaves the page's own drawing alone. */
  async #compile({ source, batches }: KernelWork): Promise<Map<string, GPUComputePipeline>> {
    const pipelines = this.#pipelines.get(source) ?? new Map<string, GPUComputePipeline>();
    this.#pipelines.set(source, pipelines);
    const lacking = new Set(batches.flat().flatMap(({ kernel }) => (pipelines.has(kernel) ? [] : kernel)));
    if (lacking.size === 0) return pipelines;
    const module = this.device.createShaderModule({ code: source });
    const layout = this.device.createPipelineLayout({ bindGroupLayouts: [this.#layout] });
    const compile = async (entryPoint: string) =>
      pipelines.set(
        entryPoint,
        await this.device.createComputePipelineAsync({ layout, compute: { module, entryPoint } }),
      );
    await Promise.all([...lacking].map(compile));
    return pipelines;
  }

  /** The buffer of a binding, with room for so many bytes. */
  #buffer(binding: number, bytes: number): GPUBuffer {
    const kept = this.#buffers[binding];
    if (kept && kept.size >= bytes) return kept;
    kept?.destroy();
    const size = Math.min(2 ** Math.ceil(Math.log2(bytes)), this.largestBuffer);
    const usage = USAGE.copyTarget | (binding === 0 ? USAGE.uniform : USAGE.storage | USAGE.copySource);
    return (this.#buffers[binding] = this.device.createBuffer({ size, usage }));
  }

  /** Returns the buffer that will hold a copy of the result, and the error of each kind that the work will have met. */
  #queue({ sizes, uniformSize, writes, batches }: KernelWork, pipelines: Map<string, GPUComputePipeline>) {
    const { device } = this;
    for (const kind of ERROR_KINDS) device.pushErrorScope(kind);
    const buffers = sizes.map((bytes, binding) => this.#buffer(binding, Math.max(bytes, uniformSize)));
    for (const { binding, offset, bytes } of writes) device.queue.writeBuffer(buffers[binding]!, offset, bytes);
    const entries = buffers.map((buffer, binding) => ({
      binding,
      resource: { buffer, size: binding === 0 ? uniformSize : buffer.size },
    }));
    const group = device.createBindGroup({ layout: this.#layout, entries });
    let dispatched = 0;
    for (const batch of batches) {
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      for (const { kernel, groups } of batch) {
        pass.setPipeline(pipelines.get(kernel)!);
        pass.setBindGroup(0, group, [uniformSize * dispatched++]);
        pass.dispatchWorkgroups(...groups);
      }
      pass.end();
      device.queue.submit([encoder.finish()]);
    }
    const copy = device.createBuffer({ size: sizes[RESULT_BINDING]!, usage: USAGE.mapRead | USAGE.copyTarget });
    const encoder = device.createCommandEncoder();
    encoder.copyBufferToBuffer(buffers[RESULT_BINDING]!, 0, copy, 0, copy.size);
    device.queue.submit([encoder.finish()]);
    return { copy, errors: Promise.all(ERROR_KINDS.map(() => device.popErrorScope())) };
  }
}
