//! A browser's WebGPU, through the device in `www/src/gpu`. A thread opens one GPU, when it first needs it, and keeps it.

use std::{
    cell::{OnceCell, RefCell},
    sync::Arc,
};

use futures::{FutureExt, future::Shared};
use js_sys::{Float32Array, Function, Promise, Uint8Array};
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::{Driver, Gpu, RESIDENT_TILES, TILE_BYTES, UNIFORM_SIZE, Work};
use crate::{platform::Task, terrain::Tile};

/// About the seconds that it takes to open a GPU and to compile a kernel.
pub const START_SECONDS: f64 = 0.5;

/// The most bytes in one buffer. A browser does not tell whether the GPU has memory of its own.
const LARGEST_BUFFER: f64 = (1 << 28) as f64;

type Opening = Shared<Task<'static, Result<Arc<Gpu>, String>>>;

thread_local! {
    static OPENER: OnceCell<Function> = const { OnceCell::new() };
    static OPEN: RefCell<Option<Opening>> = const { RefCell::new(None) };
}

#[wasm_bindgen(typescript_custom_section)]
const KERNEL_DEVICE: &str = r"
/** A GPU that runs kernels. */
export interface KernelDevice {
  readonly name: string;
  readonly isHardware: boolean;
  /** The most bytes in one buffer. */
  readonly largestBuffer: number;
  /** Runs some work after all earlier work, and gives its result. */
  run(work: KernelWork): Promise<Float32Array>;
  close(): void;
}";

#[wasm_bindgen]
extern "C" {
    type KernelDevice;

    #[wasm_bindgen(method, getter)]
    fn name(this: &KernelDevice) -> String;

    #[wasm_bindgen(method, getter, js_name = isHardware)]
    fn is_hardware(this: &KernelDevice) -> bool;

    #[wasm_bindgen(method, getter, js_name = largestBuffer)]
    fn largest_buffer(this: &KernelDevice) -> f64;

    #[wasm_bindgen(method)]
    fn run(this: &KernelDevice, work: Ts<KernelWork>) -> Promise;

    #[wasm_bindgen(method)]
    fn close(this: &KernelDevice);
}

/// A [`Work`] with copies of its bytes, which outlast the call.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct KernelWork {
    /// WGSL.
    source: String,
    /// The bytes that each binding needs.
    sizes: Vec<usize>,
    /// The bytes from one dispatch's uniform to the next one's.
    uniform_size: usize,
    writes: Vec<BufferWrite>,
    batches: Vec<Vec<KernelDispatch>>,
}

#[derive(Serialize, Tsify)]
pub struct BufferWrite {
    binding: usize,
    offset: usize,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    #[tsify(type = "Uint8Array<ArrayBuffer>")]
    bytes: Uint8Array,
}

#[derive(Serialize, Tsify)]
pub struct KernelDispatch {
    kernel: String,
    groups: [u32; 2],
}

impl KernelWork {
    fn of(work: &Work<'_>, uploads: &[(u32, Arc<Tile>)]) -> Self {
        let mut uniforms = Vec::new();
        for dispatch in work.batches.iter().flatten() {
            uniforms.extend(dispatch.uniform.iter().chain(std::iter::repeat(&0)).take(UNIFORM_SIZE));
        }
        let mut sizes = vec![uniforms.len(), RESIDENT_TILES * TILE_BYTES, work.scratch_size, 4 * work.result_length];
        let write = |binding, offset, bytes: &[u8]| BufferWrite { binding, offset, bytes: bytes.into() };
        let mut writes = vec![write(0, 0, &uniforms)];
        for (place, tile) in uploads {
            writes.push(write(1, *place as usize * TILE_BYTES, bytemuck::cast_slice(tile.heights())));
        }
        for pieces in &work.inputs {
            let (binding, mut offset) = (sizes.len(), 0);
            for piece in pieces.iter().filter(|piece| !piece.is_empty()) {
                writes.push(write(binding, offset, piece));
                offset += piece.len();
            }
            sizes.push(offset);
        }
        let batches = work.batches.iter().map(|batch| {
            batch.iter().map(|own| KernelDispatch { kernel: own.kernel.into(), groups: own.groups }).collect()
        });
        Self { source: work.source.clone(), sizes, uniform_size: UNIFORM_SIZE, writes, batches: batches.collect() }
    }
}

/// Tells this module how to open a GPU. It does so only once some work is worth that.
#[wasm_bindgen(js_name = offerGpu)]
pub fn offer_gpu(#[wasm_bindgen(unchecked_param_type = "() => Promise<KernelDevice>")] open: Function) {
    OPENER.with(|opener| drop(opener.set(open)));
}

/// The most powerful GPU, or else a program that stands in for one. The error is a clause that follows "since".
#[expect(clippy::arc_with_non_send_sync)]
pub async fn open() -> Result<Arc<Gpu>, String> {
    let opening = async {
        let opener = OPENER.with(|opener| opener.get().cloned()).ok_or("this thread was offered no GPU")?;
        let promise = Promise::resolve(&opener.call0(&JsValue::UNDEFINED).map_err(reason)?);
        Ok(Arc::new(Gpu::new(WebGpu(JsFuture::from(promise).await.map_err(reason)?.unchecked_into()))))
    };
    OPEN.with_borrow_mut(|open| open.get_or_insert_with(|| opening.boxed_local().shared()).clone()).await
}

/// Whether [`open`] has been called already, so that calling it costs no further start.
pub fn is_open() -> bool {
    OPEN.with_borrow(Option::is_some)
}

/// Lets go of a GPU that has failed, so that the next work opens it anew.
pub fn close(gpu: &Arc<Gpu>) {
    let is_it = |opening: &mut Opening| matches!(opening.peek(), Some(Ok(open)) if Arc::ptr_eq(open, gpu));
    OPEN.with_borrow_mut(|open| open.take_if(is_it));
}

/// The message of an error, on one line.
fn reason(thrown: JsValue) -> String {
    let message = thrown.dyn_ref::<js_sys::Error>().map(|error| String::from(error.message()));
    message.as_deref().unwrap_or("it gave no reason").split_whitespace().collect::<Vec<_>>().join(" ")
}

struct WebGpu(KernelDevice);

impl Drop for WebGpu {
    fn drop(&mut self) {
        self.0.close();
    }
}

impl Driver for WebGpu {
    fn name(&self) -> String {
        self.0.name()
    }

    fn is_hardware(&self) -> bool {
        self.0.is_hardware()
    }

    fn largest_buffer(&self) -> usize {
        self.0.largest_buffer().min(LARGEST_BUFFER) as usize
    }

    fn submit(&self, work: &Work<'_>, uploads: &[(u32, Arc<Tile>)]) -> Task<'static, Result<Vec<f32>, String>> {
        let queued = KernelWork::of(work, uploads).into_ts().map(|work| JsFuture::from(self.0.run(work)));
        let name = self.name();
        Box::pin(async move {
            let result = queued.map_err(|error| error.to_string())?.await;
            let result = result.map_err(|thrown| format!("{name} failed: {}", reason(thrown)))?;
            Ok(result.unchecked_into::<Float32Array>().to_vec())
        })
    }
}
