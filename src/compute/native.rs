//! Vulkan, Metal and Direct3D, through wgpu. A process opens one GPU, when it first needs it, and keeps it.

use std::{
    collections::HashMap,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
};

use wgpu::{BufferUsages as Usage, DeviceType};

use super::{Driver, Gpu, RESIDENT_TILES, TILE_BYTES, UNIFORM_SIZE, Work};
use crate::{
    platform::{Task, offload},
    terrain::Tile,
};

/// About the seconds that it takes to open a GPU and to compile a kernel.
pub const START_SECONDS: f64 = 2.0;

/// The most bytes in one buffer, on a GPU with its own memory and on one that shares the computer's.
const LARGEST_BUFFER: [u64; 2] = [1 << 30, 1 << 28];

static OPEN: Mutex<Option<Result<Arc<Gpu>, String>>> = Mutex::new(None);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The most powerful GPU, or else a program that stands in for one. The error is a clause that follows "since".
pub async fn open() -> Result<Arc<Gpu>, String> {
    let open = || futures::executor::block_on(Wgpu::open()).map(|driver| Arc::new(Gpu::new(driver)));
    offload(move || lock(&OPEN).get_or_insert_with(open).clone()).await
}

/// Whether [`open`] would answer at once.
pub fn is_open() -> bool {
    OPEN.try_lock().is_ok_and(|open| open.is_some())
}

/// Lets go of a GPU that has failed, so that the next work opens it anew.
pub fn close(gpu: &Arc<Gpu>) {
    lock(&OPEN).take_if(|open| open.as_ref().is_ok_and(|open| Arc::ptr_eq(open, gpu)));
}

struct Wgpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    info: wgpu::AdapterInfo,
    layout: wgpu::BindGroupLayout,
    /// The first thing that went wrong. Nothing that the device gives afterwards is trusted.
    failure: Arc<OnceLock<String>>,
    /// By source and entry point.
    pipelines: Mutex<HashMap<(String, &'static str), wgpu::ComputePipeline>>,
    /// By binding. Each grows when some work needs more.
    buffers: Mutex<[Option<wgpu::Buffer>; 8]>,
}

impl Wgpu {
    async fn open() -> Result<Self, String> {
        let mut settings = wgpu::InstanceDescriptor::new_without_display_handle();
        settings.flags = wgpu::InstanceFlags::empty();
        let wish = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = wgpu::Instance::new(settings.with_env()).request_adapter(&wish).await;
        let adapter = adapter.map_err(|_| "no GPU was found that has Vulkan, Metal or Direct3D 12")?;
        let info = adapter.get_info();
        let wish = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let opened = adapter.request_device(&wish).await;
        let (device, queue) = opened.map_err(|error| format!("{} could not be opened ({error})", info.name))?;

        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| drop(on_error.set(error.to_string()))));
        device.set_device_lost_callback(move |_, message| drop(on_loss.set(format!("the device was lost. {message}"))));

        let entry = |binding: u32| {
            let ty = match binding {
                0 => wgpu::BufferBindingType::Uniform,
                _ => wgpu::BufferBindingType::Storage { read_only: !(2..=3).contains(&binding) },
            };
            let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: binding == 0, min_binding_size: None };
            wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
        };
        let entries: Vec<_> = (0..8).map(entry).collect();
        let layout =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        Ok(Self { device, queue, info, layout, failure, pipelines: Mutex::default(), buffers: Mutex::default() })
    }

    fn buffer(&self, size: usize, usage: Usage) -> wgpu::Buffer {
        let wish = wgpu::BufferDescriptor {
            label: None,
            size: size as u64,
            usage: usage | Usage::COPY_DST,
            mapped_at_creation: false,
        };
        self.device.create_buffer(&wish)
    }

    fn pipeline(&self, source: &str, kernel: &'static str) -> wgpu::ComputePipeline {
        let compile = || {
            let module = wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(source.into()) };
            let layout = wgpu::PipelineLayoutDescriptor {
                label: None,
                bind_group_layouts: &[Some(&self.layout)],
                immediate_size: 0,
            };
            self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&self.device.create_pipeline_layout(&layout)),
                module: &self.device.create_shader_module(module),
                entry_point: Some(kernel),
                compilation_options: Default::default(),
                cache: None,
            })
        };
        lock(&self.pipelines).entry((source.into(), kernel)).or_insert_with(compile).clone()
    }

    /// The buffer of each binding, with room for some work.
    fn buffers(&self, work: &Work<'_>) -> [wgpu::Buffer; 8] {
        let dispatches = work.batches.iter().map(Vec::len).sum::<usize>();
        let fixed = [dispatches * UNIFORM_SIZE, RESIDENT_TILES * TILE_BYTES, work.scratch_size, 4 * work.result_length];
        let mut kept = lock(&self.buffers);
        std::array::from_fn(|binding| {
            let of_input = || work.inputs[binding - fixed.len()].iter().map(|piece| piece.len()).sum();
            let size = fixed.get(binding).copied().unwrap_or_else(of_input).max(UNIFORM_SIZE);
            let usage = if binding == 0 { Usage::UNIFORM } else { Usage::STORAGE | Usage::COPY_SRC };
            kept[binding].take_if(|buffer| buffer.size() < size as u64);
            kept[binding]
                .get_or_insert_with(|| self.buffer(size.next_power_of_two().min(self.largest_buffer()), usage))
                .clone()
        })
    }

    fn write(&self, buffers: &[wgpu::Buffer; 8], work: &Work<'_>, uploads: &[(u32, Arc<Tile>)]) {
        let mut uniforms = Vec::new();
        for dispatch in work.batches.iter().flatten() {
            uniforms.extend(dispatch.uniform.iter().chain(std::iter::repeat(&0)).take(UNIFORM_SIZE));
        }
        self.queue.write_buffer(&buffers[0], 0, &uniforms);
        for (place, tile) in uploads {
            self.queue.write_buffer(
                &buffers[1],
                u64::from(*place) * TILE_BYTES as u64,
                bytemuck::cast_slice(tile.heights()),
            );
        }
        for (buffer, pieces) in buffers[4..].iter().zip(&work.inputs) {
            pieces.iter().filter(|piece| !piece.is_empty()).fold(0, |offset, piece| {
                self.queue.write_buffer(buffer, offset, piece);
                offset + piece.len() as u64
            });
        }
    }

    /// Returns the buffer that will hold the result, and the submission that fills it.
    fn queue(&self, work: &Work<'_>, uploads: &[(u32, Arc<Tile>)]) -> (wgpu::Buffer, Option<wgpu::SubmissionIndex>) {
        let buffers = self.buffers(work);
        self.write(&buffers, work, uploads);
        let entry = |(binding, buffer): (u32, _)| {
            let size = wgpu::BufferSize::new(UNIFORM_SIZE as u64).filter(|_| binding == 0);
            wgpu::BindGroupEntry {
                binding,
                resource: wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size }),
            }
        };
        let entries: Vec<_> = (0..).zip(&buffers).map(entry).collect();
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layout,
            entries: &entries,
        });
        let (mut offsets, mut pipelines) = ((0..).step_by(UNIFORM_SIZE), HashMap::new());
        for batch in &work.batches {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            let mut pass = encoder.begin_compute_pass(&Default::default());
            for (dispatch, offset) in batch.iter().zip(&mut offsets) {
                pass.set_pipeline(
                    pipelines.entry(dispatch.kernel).or_insert_with(|| self.pipeline(&work.source, dispatch.kernel)),
                );
                pass.set_bind_group(0, &group, &[offset]);
                pass.dispatch_workgroups(dispatch.groups[0], dispatch.groups[1], 1);
            }
            drop(pass);
            self.queue.submit([encoder.finish()]);
        }
        let result = self.buffer(4 * work.result_length, Usage::MAP_READ);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(&buffers[3], 0, &result, 0, result.size());
        (result, self.queue.submit([encoder.finish()]))
    }
}

/// Waits for a buffer's submission, and reads it.
fn read(
    device: &wgpu::Device,
    (result, submission): (wgpu::Buffer, Option<wgpu::SubmissionIndex>),
) -> Option<Vec<f32>> {
    // Another thread's poll may be the one that maps it.
    let (tell, hear) = std::sync::mpsc::channel();
    result.map_async(wgpu::MapMode::Read, .., move |mapped| drop(tell.send(mapped)));
    device.poll(wgpu::PollType::Wait { submission_index: submission, timeout: None }).ok()?;
    hear.recv().ok()?.ok()?;
    Some(bytemuck::cast_slice(&result.get_mapped_range(..).ok()?).to_vec())
}

impl Driver for Wgpu {
    fn name(&self) -> String {
        self.info.name.clone()
    }

    fn is_hardware(&self) -> bool {
        self.info.device_type != DeviceType::Cpu
    }

    fn largest_buffer(&self) -> usize {
        let (limits, ours) =
            (self.device.limits(), LARGEST_BUFFER[usize::from(self.info.device_type != DeviceType::DiscreteGpu)]);
        ours.min(limits.max_buffer_size).min(limits.max_storage_buffer_binding_size) as usize / UNIFORM_SIZE
            * UNIFORM_SIZE
    }

    fn submit(&self, work: &Work<'_>, uploads: &[(u32, Arc<Tile>)]) -> Task<'static, Result<Vec<f32>, String>> {
        // wgpu reports some failures of a device only by panicking.
        let queued = catch_unwind(AssertUnwindSafe(|| self.queue(work, uploads))).ok();
        let (device, failure, name) = (self.device.clone(), self.failure.clone(), self.name());
        Box::pin(offload(move || {
            let result = queued.and_then(|queued| catch_unwind(AssertUnwindSafe(|| read(&device, queued))).ok()?);
            result.filter(|_| failure.get().is_none()).ok_or_else(|| {
                let words: Vec<_> =
                    failure.get().map_or("it gave no result", String::as_str).split_whitespace().collect();
                format!("{name} failed: {}", words.join(" "))
            })
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{block_on, compute::Dispatch};

    #[test]
    fn a_gpu_gives_its_result_until_it_is_lost_and_then_an_error() {
        let driver = futures::executor::block_on(Wgpu::open()).unwrap();
        let source = "@group(0) @binding(3) var<storage, read_write> result: array<f32>;
            @compute @workgroup_size(1) fn main() { result[0] = 7.0; }";
        let batches = vec![vec![Dispatch { kernel: "main", groups: [1, 1], uniform: Vec::new() }]];
        let (tiles, inputs) = Default::default();
        let work = Work { source: source.into(), tiles, inputs, scratch_size: 0, result_length: 1, batches };
        assert_eq!(block_on(driver.submit(&work, &[])), Ok(vec![7.0]));
        driver.device.destroy();
        assert!(block_on(driver.submit(&work, &[])).unwrap_err().contains("failed"));
    }
}
