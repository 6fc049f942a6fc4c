//! Races the tiled matrix product against the same algorithm in WGSL, and prints a Markdown table.
//!
//! Both have wgpu's checks of bounds and loops, and neither has its shared memory zeroed.

use std::error::Error;
use std::time::{Duration, Instant};

use pollster::block_on;
use stratir::prelude::*;
use stratir_gpu::{Argument, Device};
use wgpu::BufferUsages;
use wgpu::util::DeviceExt;

const TILE: u32 = 16;
const ROUNDS: usize = 40;

/// The WGSL shader, ready to run.
struct Peer {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::ComputePipeline,
    group: wgpu::BindGroup,
    product: wgpu::Buffer,
    size: u32,
}

impl Peer {
    fn new(adapter: &wgpu::Adapter, size: u32, factors: &[Vec<u8>; 2]) -> Result<Self, Box<dyn Error>> {
        let (device, queue) = block_on(adapter.request_device(&wgpu::DeviceDescriptor::default()))?;
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &device.create_shader_module(wgpu::include_wgsl!("matrix_product.wgsl")),
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[],
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        });
        let usage = BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::COPY_SRC;
        let buffers = [&factors[0], &factors[1], &factors[0], &size.to_le_bytes().repeat(4)].map(|contents| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
        });
        let entries = &[0, 1, 2, 3]
            .map(|binding| wgpu::BindGroupEntry { binding, resource: buffers[binding as usize].as_entire_binding() });
        let layout = &pipeline.get_bind_group_layout(0);
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
        Ok(Self { device, queue, pipeline, group, product: buffers[2].clone(), size })
    }

    fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<(), Box<dyn Error>> {
        let mut encoder = self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        Ok(self.device.poll(wgpu::PollType::wait_indefinitely()).map(drop)?)
    }

    fn run(&self) -> Result<(), Box<dyn Error>> {
        self.submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &self.group, &[]);
            pass.dispatch_workgroups(self.size / TILE, self.size / TILE, 1);
        })
    }

    fn read(&self) -> Result<Vec<u8>, Box<dyn Error>> {
        let (size, usage) = (self.product.size(), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let copy =
            self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        self.submit(|encoder| {
            encoder.copy_buffer_to_buffer(&self.product, 0, &copy, 0, size);
            encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., drop);
        })?;
        Ok(copy.get_mapped_range(..)?.to_vec())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut context = Context::new();
    stratir_dialects::register_all(&mut context);
    let (mut ir, device) = (Ir::new(context), Device::open()?);
    let module = ir.parse(include_str!("../../../examples/gpu/matrix_product.mlir"))?;
    let kernel = device.compile(&ir, module)?.remove(0);
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.flags = wgpu::InstanceFlags::empty();
    let adapters = block_on(wgpu::Instance::new(descriptor.with_env()).enumerate_adapters(wgpu::Backends::all()));
    let adapter = adapters.iter().find(|each| each.get_info().name == device.name()).ok_or("the adapter is gone")?;
    // A launch must take far longer than its submission.
    let size = if adapter.get_info().device_type == wgpu::DeviceType::Cpu { 256 } else { 4096 };
    let factors = [7, 13].map(|period| (0..size * size).flat_map(|n| ((n % period) as f32).to_le_bytes()).collect());
    let peer = Peer::new(adapter, size, &factors)?;
    let buffers = [device.buffer(&factors[0])?, device.buffer(&factors[1])?, device.buffer(&factors[0])?];
    let arguments = buffers.each_ref().map(|buffer| Argument::memref(buffer, &[size.into(); 2]));

    // They take turns, so that a change in the machine's load falls on both.
    let [mut ours, mut theirs] = [Duration::MAX; 2];
    for _ in 0..ROUNDS {
        let start = Instant::now();
        kernel.launch([size / TILE, size / TILE, 1], [TILE, TILE, 1], &arguments)?;
        device.wait()?;
        let middle = Instant::now();
        peer.run()?;
        (ours, theirs) = (ours.min(middle - start), theirs.min(middle.elapsed()));
    }
    if buffers[2].read()? != peer.read()? {
        return Err("the two products differ".into());
    }
    let [ours, theirs] = [ours, theirs].map(|time| 1000.0 * time.as_secs_f64());
    println!("| Kernel | Adapter | Stratir ms | WGSL ms | Time |\n|---|---|--:|--:|--:|");
    let (adapter, percent) = (device.name(), 100.0 * ours / theirs);
    println!(
        "| tiled matrix product, {size} x {size}, best of {ROUNDS} | {adapter} | {ours:.2} | {theirs:.2} | {percent:.0}% |"
    );
    Ok(())
}
