//! A device, and buffers in its memory.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, mpsc};

use pollster::block_on;
use stratir::prelude::*;
use wgpu::{BufferUsages, DeviceType, ErrorFilter, Features};

use super::kernel::{Kernel, Translated};
use super::ledger::{Ledger, Writer};
use super::{Error, fail};
use crate::code::Feature;
use crate::shader::explain;
use crate::translate::Interface;
use crate::translate::status::Fault;

/// Each feature, as wgpu and as a message call it.
const FEATURES: [(Feature, Features, &str); 5] = [
    (Feature::Float16, Features::SHADER_F16, "f16"),
    (Feature::Float64, Features::SHADER_F64, "f64"),
    (Feature::Atomic64, Features::SHADER_INT64_ATOMIC_ALL_OPS, "64-bit atomics"),
    (Feature::Int64, Features::SHADER_INT64, "64-bit integers (i64)"),
    (Feature::Subgroups, Features::SUBGROUP, "subgroups"),
];

/// The largest cell. A buffer is a whole number of them, and never empty.
const PADDING: u64 = 8;

const STATUS_SIZE: usize = 4 * (1 + Fault::ALL.len());

const STORAGE: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);

pub(super) fn allocate(device: &wgpu::Device, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

/// A GPU, or a driver that stands in for one. Its clones are the same device.
///
/// ```no_run
/// use stratir_gpu::{Argument, Device};
///
/// # fn run(ir: &stratir::Ir, module: stratir::Op) -> Result<(), Box<dyn std::error::Error>> {
/// let device = Device::open()?;
/// let fill = device.compile(ir, module)?.remove(0);
/// let out = device.buffer(&[0; 4 * 64])?;
/// fill.launch([8, 1, 1], [8, 1, 1], &[Argument::from(&out), Argument::from(1.5_f32)])?;
/// assert_eq!(out.read()?[..4], 1.5_f32.to_le_bytes());
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct Device(pub(super) Arc<Opened>);

#[derive(Debug)]
pub(super) struct Opened {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    /// What kernels must keep to. The device may have one more binding, for the status.
    pub(super) limits: wgpu::Limits,
    /// What kernels report their faults to.
    pub(super) status: wgpu::Buffer,
    ledger: Mutex<Ledger>,
    /// That adapter cuts long loops short, and rounds the product in an `fma`.
    pub(super) is_llvmpipe: bool,
    /// Why the device was lost. wgpu reports that in no other way.
    loss: Arc<OnceLock<String>>,
    name: String,
}

/// Bytes that stay on a device between launches.
#[derive(Debug)]
pub struct Buffer {
    pub(super) device: Device,
    pub(super) raw: wgpu::Buffer,
    pub(super) writer: Writer,
    size: u64,
}

impl Device {
    /// Opens the best adapter, with all the features and limits that it has.
    ///
    /// The environment variable `WGPU_BACKEND` chooses among `vulkan`, `metal` and `dx12`, and `WGPU_ADAPTER_NAME`
    /// chooses an adapter by a part of its name.
    ///
    /// # Errors
    ///
    /// If there is no adapter.
    pub fn open() -> Result<Self, Error> {
        Self::open_with(false)
    }

    /// As [`open`](Self::open), but with only the features and limits that WebGPU promises on every device.
    ///
    /// # Errors
    ///
    /// If there is no adapter.
    pub fn open_baseline() -> Result<Self, Error> {
        Self::open_with(true)
    }

    fn open_with(is_baseline: bool) -> Result<Self, Error> {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        descriptor.flags = wgpu::InstanceFlags::empty();
        let wanted = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default();
        descriptor = descriptor.with_env();
        // A launch needs neither, and they need wgpu's reader of WGSL, which is slow to build.
        descriptor.flags -= wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL;
        descriptor.flags -= wgpu::InstanceFlags::AUTOMATIC_TIMESTAMP_NORMALIZATION;
        let all = block_on(wgpu::Instance::new(descriptor).enumerate_adapters(wgpu::Backends::all()));
        let matching =
            all.into_iter().filter(|each| each.get_info().name.to_lowercase().contains(&wanted.to_lowercase()));
        let order = [DeviceType::DiscreteGpu, DeviceType::IntegratedGpu, DeviceType::VirtualGpu, DeviceType::Other];
        let rank = |each: &wgpu::Adapter| order.iter().position(|&kind| kind == each.get_info().device_type);
        let adapter = match matching.min_by_key(|each| rank(each).unwrap_or(order.len())) {
            Some(adapter) => adapter,
            None if wanted.is_empty() => {
                return fail("no GPU adapter was found: a Vulkan, Metal or DX12 driver is needed");
            }
            None => return fail(format_args!("no GPU adapter has `{wanted}` in its name, as WGPU_ADAPTER_NAME asks")),
        };
        let (name, mut descriptor) = (adapter.get_info().name, wgpu::DeviceDescriptor::default());
        if !is_baseline {
            descriptor.required_features =
                FEATURES.iter().fold(Features::empty(), |all, row| all | row.1) & adapter.features();
            descriptor.required_limits = adapter.limits();
        }
        let (limits, most) = (descriptor.required_limits.clone(), adapter.limits());
        let asked = &mut descriptor.required_limits;
        asked.max_storage_buffers_per_shader_stage = limits
            .max_storage_buffers_per_shader_stage
            .saturating_add(1)
            .min(most.max_storage_buffers_per_shader_stage);
        let (device, queue) = block_on(adapter.request_device(&descriptor))
            .or_else(|error| fail(format_args!("the adapter {name} cannot be opened: {}", explain(&error))))?;
        let name = if is_baseline { format!("{name} at WebGPU's baseline") } else { name };
        let loss = Arc::new(OnceLock::new());
        let noted = Arc::clone(&loss);
        device.set_device_lost_callback(move |_, reason| _ = noted.set(reason));
        let (status, is_llvmpipe) = (allocate(&device, STATUS_SIZE as u64, STORAGE), name.starts_with("llvmpipe"));
        Ok(Self(Arc::new(Opened { device, queue, limits, status, ledger: Mutex::default(), is_llvmpipe, loss, name })))
    }

    /// The adapter's name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The most bytes of shared memory in one workgroup.
    pub fn shared_memory_limit(&self) -> u64 {
        self.0.limits.max_compute_workgroup_storage_size.into()
    }

    /// Compiles each kernel in `root`, which may be a kernel itself. Kernels that are compiled
    /// together share their `memref.global`s.
    ///
    /// # Errors
    ///
    /// As for [`Shader::new`](crate::Shader::new), or if a kernel needs a feature, or more shared memory or buffers,
    /// than the device has.
    pub fn compile(&self, ir: &Ir, root: impl Into<Op>) -> Result<Vec<Kernel>> {
        let (root, mut globals) = (root.into(), hashbrown::HashMap::new());
        crate::kernels::verify(ir, root)?;
        let load = |translated: Arc<Translated>| {
            Kernel::new(self, &translated, &mut globals).map_err(|error| translated.failure(ir, &error))
        };
        Translated::all(ir, &crate::kernels(ir, root))?.into_iter().map(load).collect()
    }

    /// Makes a buffer with these contents.
    ///
    /// # Errors
    ///
    /// If it is too large for the device.
    pub fn buffer(&self, bytes: &[u8]) -> Result<Buffer, Error> {
        let buffer = self.zeroed_buffer(bytes.len() as u64)?;
        buffer.write(bytes).map(|()| buffer)
    }

    /// Makes a buffer of `size` bytes, all 0.
    ///
    /// # Errors
    ///
    /// If it is too large for the device.
    pub fn zeroed_buffer(&self, size: u64) -> Result<Buffer, Error> {
        let limit = self.0.limits.max_storage_buffer_binding_size.min(self.0.limits.max_buffer_size);
        self.check_limit("bytes in one buffer", size, limit.min(1 << 32) / PADDING * PADDING)?;
        let raw = self.guarded(|| allocate(&self.0.device, size.max(1).next_multiple_of(PADDING), STORAGE))?;
        Ok(Buffer { device: self.clone(), raw, writer: Writer::default(), size })
    }

    /// Waits until every launch so far has ended.
    ///
    /// # Errors
    ///
    /// If the device is lost, if it cut a loop short, or if its subgroups were too small for a kernel.
    pub fn wait(&self) -> Result<(), Error> {
        let mut ledger = self.ledger();
        if !ledger.needs_status() {
            drop(ledger);
            return self.poll();
        }
        let status = self.download(&self.0.status, STATUS_SIZE as u64)?;
        let fault = Fault::ALL.into_iter().find(|&fault| status[4 * fault as usize] != 0);
        if fault.is_some() {
            self.guarded(|| self.0.queue.write_buffer(&self.0.status, 0, &[0; STATUS_SIZE]))?;
        }
        ledger.settle(fault.map(|fault| Error(format!("the adapter {} {}", self.name(), fault.describe()))))
    }

    pub(super) fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.0.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn may_cut_loops_of(&self, kernel: &Interface) -> bool {
        self.0.is_llvmpipe && kernel.has_loops
    }

    /// Whether a kernel is bound to the status.
    pub(super) fn watches(&self, kernel: &Interface) -> bool {
        kernel.status.is_some() || self.may_cut_loops_of(kernel)
    }

    fn check_loss(&self) -> Result<(), Error> {
        self.0.loss.get().map_or(Ok(()), |reason| fail(format_args!("the adapter {} was lost: {reason}", self.name())))
    }

    fn poll(&self) -> Result<(), Error> {
        self.check_loss()?;
        // wgpu panics if the device fails while it is waited for.
        let wait = AssertUnwindSafe(|| self.0.device.poll(wgpu::PollType::wait_indefinitely()));
        match self.guarded(|| catch_unwind(wait))? {
            Ok(status) => status.map(drop).map_err(|error| self.refusal(&error)),
            Err(_) => {
                self.0.loss.get_or_init(|| "it failed while it was waited for".into());
                self.check_loss()
            }
        }
    }

    /// The first `size` bytes of a buffer, after every launch so far.
    fn download(&self, buffer: &wgpu::Buffer, size: u64) -> Result<Vec<u8>, Error> {
        let (sender, receiver) = mpsc::channel();
        let copy = self.guarded(|| {
            let copy = allocate(&self.0.device, buffer.size(), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
            let mut encoder = self.0.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
            encoder.copy_buffer_to_buffer(buffer, 0, &copy, 0, None);
            self.0.queue.submit([encoder.finish()]);
            copy.map_async(wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome));
            copy
        })?;
        self.poll()?;
        receiver.recv().map_err(|error| self.refusal(&error))?.map_err(|error| self.refusal(&error))?;
        Ok(copy.get_mapped_range(..).map_err(|error| self.refusal(&error))?[..size as usize].to_vec())
    }

    fn refusal(&self, error: &dyn std::error::Error) -> Error {
        Error(format!("the adapter {} failed: {}", self.name(), explain(error)))
    }

    /// Catches the errors of `work`, at which wgpu would panic.
    pub(super) fn guarded<T>(&self, work: impl FnOnce() -> T) -> Result<T, Error> {
        let filters = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.0.device.push_error_scope(filter));
        let result = work();
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| block_on(scope.pop())).collect();
        self.check_loss()?;
        errors.first().map_or(Ok(result), |error| Err(self.refusal(error)))
    }

    pub(super) fn check_limit(&self, what: &str, needed: u64, limit: impl Into<u64>) -> Result<(), Error> {
        match limit.into() {
            limit if needed <= limit => Ok(()),
            limit => {
                fail(format_args!("it needs {needed} {what}, but the limit is {limit} on the adapter {}", self.name()))
            }
        }
    }

    pub(super) fn check_features(&self, needed: &[Feature]) -> Result<(), Error> {
        let missing =
            FEATURES.iter().filter(|row| needed.contains(&row.0) && !self.0.device.features().contains(row.1));
        match missing.map(|row| row.2).collect::<Vec<_>>().join(" and ") {
            names if names.is_empty() => Ok(()),
            names => fail(format_args!("it needs {names}, a feature that the adapter {} lacks", self.name())),
        }
    }
}

impl Buffer {
    /// How many bytes it holds.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Replaces its contents, after every launch so far.
    ///
    /// # Errors
    ///
    /// If `bytes` has another size than the buffer, or if the device is lost.
    pub fn write(&self, bytes: &[u8]) -> Result<(), Error> {
        if bytes.len() as u64 != self.size {
            return fail(format_args!("a buffer of {} bytes cannot be given {}", self.size, bytes.len()));
        }
        self.writer.forget();
        // wgpu copies whole words.
        let ((words, rest), queue) = (bytes.split_at(bytes.len() / 4 * 4), &self.device.0.queue);
        self.device.guarded(|| {
            queue.write_buffer(&self.raw, 0, words);
            if !rest.is_empty() {
                queue.write_buffer(&self.raw, words.len() as u64, &[rest, &[0; 4]].concat()[..4]);
            }
        })
    }

    /// Its contents, after every launch so far.
    ///
    /// # Errors
    ///
    /// As for [`Device::wait`]. The last launch that wrote the buffer counts, even if its fault was reported before.
    pub fn read(&self) -> Result<Vec<u8>, Error> {
        self.device.wait()?;
        self.device.ledger().check(&self.writer)?;
        self.device.download(&self.raw, self.size)
    }
}

#[cfg(test)]
mod tests {
    use super::Device;

    #[test]
    #[ignore = "it needs an adapter"]
    fn a_lost_device_is_an_error() {
        let device = Device::open().unwrap();
        let buffer = device.buffer(&[1; 4]).unwrap();
        device.0.device.destroy();
        let outcomes =
            [device.wait(), buffer.write(&[2; 4]), buffer.read().map(drop), device.zeroed_buffer(4).map(drop)];
        for outcome in outcomes {
            assert!(outcome.unwrap_err().to_string().contains("was lost"));
        }
    }
}
