//! A kernel on a device, and its launch.

use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use hashbrown::HashMap;
use naga::{AddressSpace, Expression, StorageAccess};
use stratir::prelude::*;
use stratir_dialects::gpu::GpuFuncOp;
use wgpu::{BufferBindingType, BufferUsages};

use super::argument::{Argument, Passed};
use super::device::allocate;
use super::{Buffer, Device, Error, fail, sentinel};
use crate::code::Program;
use crate::kernels::{self, check_block_size, dimensions, overflow};
use crate::translate::{Interface, Purpose, Resource, status};
use crate::with_room;

/// A kernel as a shader, for any device and block size.
pub(super) struct Translated {
    name: String,
    location: Location,
    shared_size: u64,
    /// For the usual launch, and for the [general](Purpose::GeneralLaunch) one.
    variants: [(naga::Module, Interface); 2],
}

impl Translated {
    pub(super) fn all(ir: &Ir, kernels: &[GpuFuncOp]) -> Result<Vec<Arc<Self>>> {
        let translate = |(&kernel, surveyed): (&GpuFuncOp, crate::translate::Surveyed)| {
            let variant = |purpose| {
                let mut program = Program::default();
                surveyed
                    .translate(ir, &mut program, "kernel".into(), purpose)
                    .map(|interface| (program.module, interface))
            };
            Ok(Arc::new(Self {
                name: String::from_utf8_lossy(kernel.sym_name(ir).bytes(ir)).into_owned(),
                location: Op::from(kernel).location(ir),
                shared_size: surveyed.shared_layout().total(),
                variants: [variant(Purpose::Launch)?, variant(Purpose::GeneralLaunch)?],
            }))
        };
        with_room(|| kernels.iter().zip(kernels::prepare(ir, kernels)?).map(translate).collect())
    }

    pub(super) fn interface(&self) -> &Interface {
        &self.variants[0].1
    }

    pub(super) fn failure(&self, context: &Context, error: &Error) -> Diagnostic {
        Diagnostic::error(context, self.location, self.cannot_launch(error))
    }

    pub(super) fn cannot_launch(&self, error: &Error) -> Error {
        Error(format!("the kernel `{}` cannot be launched: {error}", self.name.escape_debug()))
    }

    /// Checks the sizes of a launch, as far as they do not depend on the device.
    pub(super) fn check_sizes(&self, grid: [i64; 3], block: [i64; 3]) -> Result<[[u32; 3]; 2], Error> {
        let checked = check_block_size(block).map_err(Error)?;
        let interface = self.interface();
        for (what, known, given) in
            [("block", interface.known_block_size, block), ("grid", interface.known_grid_size, grid)]
        {
            if let Some(known) = known.filter(|known| known.map(i64::from) != given) {
                let [known, given] = [known.map(i64::from), given].map(dimensions);
                return fail(format_args!("its `known_{what}_size` is {known}, but the {what} is {given}"));
            }
        }
        if grid.iter().any(|&blocks| blocks < 0) {
            return fail(format_args!("a grid of {} has a negative size", dimensions(grid)));
        }
        match grid
            .into_iter()
            .chain(block)
            .try_fold(1, |all: i64, size| all.checked_mul(size.max(1)))
            .map(i32::try_from)
        {
            Some(Ok(_)) => Ok([grid.map(|blocks| blocks as u32), checked]),
            _ => {
                let [grid, block] = [grid, block].map(dimensions);
                fail(overflow(format_args!("the number of threads in {grid} blocks of {block}")))
            }
        }
    }
}

/// What a pipeline is compiled for.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Form {
    block: [u32; 3],
    /// If the launch is general: for each binding, the first one that has the same buffer.
    stand_ins: Option<Vec<usize>>,
}

#[derive(Clone)]
struct Pipeline {
    raw: wgpu::ComputePipeline,
    groups: [wgpu::BindGroupLayout; 2],
}

/// A kernel that is ready to run on a [`Device`].
///
/// The driver compiles it once for each block size that it is launched with.
pub struct Kernel {
    device: Device,
    translated: Arc<Translated>,
    globals: HashMap<Op, Arc<Buffer>>,
    pipelines: Mutex<HashMap<Form, Pipeline>>,
}

impl Kernel {
    /// `all_globals` holds the buffers that other kernels have made.
    pub(super) fn new(
        device: &Device,
        translated: &Arc<Translated>,
        all_globals: &mut HashMap<Op, Arc<Buffer>>,
    ) -> Result<Self, Error> {
        let (interface, mut globals) = (translated.interface(), HashMap::new());
        device.check_features(&interface.features)?;
        device.check_limit("bytes of shared memory", translated.shared_size, device.shared_memory_limit())?;
        device.check_limit(
            "buffers",
            interface.bindings.len() as u64,
            device.0.limits.max_storage_buffers_per_shader_stage,
        )?;
        if device.watches(interface) {
            let (what, limit) = ("buffers, with the one for its faults", device.0.device.limits());
            device.check_limit(
                what,
                interface.bindings.len() as u64 + 1,
                limit.max_storage_buffers_per_shader_stage,
            )?;
        }
        for binding in &interface.bindings {
            let Resource::Global { op, size, ref pattern } = binding.resource else { continue };
            if !all_globals.contains_key(&op) {
                let buffer = device.zeroed_buffer(size)?;
                if !pattern.is_empty() {
                    buffer.write(&pattern.repeat(size as usize / pattern.len()))?;
                }
                all_globals.insert(op, Arc::new(buffer));
            }
            globals.insert(op, Arc::clone(&all_globals[&op]));
        }
        Ok(Self { device: device.clone(), translated: Arc::clone(translated), globals, pipelines: Mutex::default() })
    }

    /// The name of its `gpu.func`.
    pub fn name(&self) -> &str {
        &self.translated.name
    }

    /// Starts the kernel on a grid of blocks, and returns without waiting. Launches run in order.
    ///
    /// A `memory` variable in `global<N>` is the buffer argument N, counted among the buffers alone. More buffers may
    /// follow the kernel's own arguments for this. A buffer may be passed more than once.
    ///
    /// # Errors
    ///
    /// If an argument does not fit, if the number of threads or a memref's positions overflow 32 bits, if a limit of
    /// the device is exceeded, or if the device is lost.
    pub fn launch(&self, grid: [u32; 3], block: [u32; 3], arguments: &[Argument<'_>]) -> Result<(), Error> {
        let sizes = self.translated.check_sizes(grid.map(i64::from), block.map(i64::from));
        sizes.and_then(|sizes| self.start(sizes, arguments)).map_err(|error| self.translated.cannot_launch(&error))
    }

    pub(super) fn start(&self, [grid, block]: [[u32; 3]; 2], arguments: &[Argument<'_>]) -> Result<(), Error> {
        self.check_limits(grid, block)?;
        let (arguments, bindings) = (self.fit(arguments)?, &self.translated.interface().bindings);
        let (buffers, starts): (Vec<_>, Vec<_>) = (arguments.iter())
            .filter_map(|argument| match argument.0 {
                Passed::Buffer { buffer, start, .. } => Some((buffer, start)),
                Passed::Value(..) => None,
            })
            .unzip();
        if buffers.iter().any(|buffer| !Arc::ptr_eq(&buffer.device.0, &self.device.0)) {
            return fail("a buffer belongs to another device");
        }
        for &(number, size) in &self.translated.interface().declared {
            match buffers.get(number as usize).map(|buffer| buffer.size()) {
                None => {
                    return fail(format_args!(
                        "it declares `global<{number}>`, but is given {} buffers",
                        buffers.len()
                    ));
                }
                Some(given) if given < size => {
                    return fail(format_args!("its `global<{number}>` takes {size} bytes, but the buffer has {given}"));
                }
                Some(_) => {}
            }
        }
        let bound: Vec<_> = (bindings.iter())
            .map(|binding| match binding.resource {
                Resource::Argument(number) => buffers[number as usize],
                Resource::Global { op, .. } => &*self.globals[&op],
            })
            .collect();
        let stand_ins: Vec<_> =
            bound.iter().filter_map(|own| bound.iter().position(|first| first.raw == own.raw)).collect();
        let overlaps = starts.iter().any(|&start| start != 0) || !stand_ins.iter().copied().eq(0..bound.len());
        let mut given = arguments.iter().zip(&self.translated.interface().parameters);
        let is_general = overlaps || given.any(|(argument, parameter)| argument.has_wide_index(parameter));
        let form = Form { block, stand_ins: is_general.then_some(stand_ins) };
        let (pipeline, (module, interface)) =
            (self.pipeline(&form)?, &self.translated.variants[usize::from(is_general)]);
        let words =
            interface.words.iter().map(|&(index, word)| arguments[index].word(&interface.parameters[index], word));
        let mut words: Vec<_> = words.flat_map(u32::to_le_bytes).collect();
        words.resize(words.len().max(1).next_multiple_of(16), 0);
        let (device, queue) = (&self.device.0.device, &self.device.0.queue);
        let is_watched = self.device.watches(interface);
        let written =
            bound.iter().zip(bindings).filter(|(_, binding)| binding.is_written).map(|(buffer, _)| &buffer.writer);
        // The ledger stays locked, so that no other thread reads the status between the entry and the launch.
        let mut ledger = self.device.ledger();
        ledger.enter_launch(is_watched, written);
        self.device.guarded(|| {
            let uniform = allocate(device, words.len() as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
            queue.write_buffer(&uniform, 0, &words);
            let mut entries =
                [Vec::new(), vec![wgpu::BindGroupEntry { binding: 0, resource: uniform.as_entire_binding() }]];
            let watched = is_watched.then(|| self.device.0.status.as_entire_binding());
            entries[1].extend(watched.map(|resource| wgpu::BindGroupEntry { binding: status::BINDING, resource }));
            for (index, place) in form.places(module, interface) {
                let resource = bound[index].raw.as_entire_binding();
                entries[place.group as usize].push(wgpu::BindGroupEntry { binding: place.binding, resource });
            }
            let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
            pass.set_pipeline(&pipeline.raw);
            for ((group, layout), entries) in (0..).zip(&pipeline.groups).zip(&entries) {
                let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries };
                pass.set_bind_group(group, &device.create_bind_group(&descriptor), &[]);
            }
            pass.dispatch_workgroups(grid[0], grid[1], grid[2]);
            drop(pass);
            queue.submit([encoder.finish()]);
        })
    }

    fn check_limits(&self, grid: [u32; 3], block: [u32; 3]) -> Result<(), Error> {
        let (device, limits, threads) = (&self.device, &self.device.0.limits, block.iter().product::<u32>());
        device.check_limit("threads in a block", threads.into(), limits.max_compute_invocations_per_workgroup)?;
        let block = if self.translated.interface().is_flat { [threads, 1, 1] } else { block };
        let widest = [
            limits.max_compute_workgroup_size_x,
            limits.max_compute_workgroup_size_y,
            limits.max_compute_workgroup_size_z,
        ];
        for (dim, name) in ["x", "y", "z"].into_iter().enumerate() {
            device.check_limit(&format!("threads along {name} of a block"), block[dim].into(), widest[dim])?;
            let what = format!("blocks along {name} of the grid");
            device.check_limit(&what, grid[dim].into(), limits.max_compute_workgroups_per_dimension)?;
        }
        Ok(())
    }

    fn fit<'a>(&self, arguments: &[Argument<'a>]) -> Result<Vec<Argument<'a>>, Error> {
        let interface = self.translated.interface();
        let declared = interface.declared.iter().map(|&(number, _)| number as usize + 1).max().unwrap_or(0);
        let (own, more) = (interface.parameters.len(), declared.saturating_sub(interface.buffer_count()));
        if !(own..=own + more).contains(&arguments.len()) {
            return fail(format_args!("it takes {} arguments, but is given {}", own + more, arguments.len()));
        }
        let fit = |(index, argument): (usize, &Argument<'a>)| match interface.parameters.get(index) {
            Some(parameter) => argument.fitted(parameter).map_err(|problem| bad_argument(index, &problem)),
            None => Ok(argument.clone()),
        };
        arguments.iter().enumerate().map(fit).collect()
    }

    fn pipeline(&self, form: &Form) -> Result<Pipeline, Error> {
        let mut pipelines = self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        if !pipelines.contains_key(form) {
            pipelines.insert(form.clone(), with_room(|| self.device.guarded(|| self.build_pipeline(form)))?);
        }
        Ok(pipelines[form].clone())
    }

    fn build_pipeline(&self, form: &Form) -> Pipeline {
        let (module, interface) = &self.translated.variants[usize::from(form.stand_ins.is_some())];
        let (mut module, device) = (form.specialise(module.clone(), interface), &self.device.0.device);
        let entry = |binding, ty| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
            count: None,
        };
        let mut entries = [Vec::new(), vec![entry(0, BufferBindingType::Uniform)]];
        let splits_fma = Expression::Literal(naga::Literal::Bool(self.device.0.is_llvmpipe));
        module.entry_points[0].function.expressions[interface.splits_fma] = splits_fma;
        if self.device.may_cut_loops_of(interface) {
            module = sentinel::append(module, interface);
        }
        if self.device.watches(interface) {
            entries[1].push(entry(status::BINDING, BufferBindingType::Storage { read_only: false }));
        }
        for (index, place) in form.places(&module, interface) {
            let space = module.global_variables[interface.bindings[index].variable].space;
            let read_only = space == AddressSpace::Storage { access: StorageAccess::LOAD };
            entries[place.group as usize].push(entry(place.binding, BufferBindingType::Storage { read_only }));
        }
        let groups = entries.map(|entries| {
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        });
        let bind_group_layouts = &groups.each_ref().map(Some);
        let layout = wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts, immediate_size: 0 };
        let source = wgpu::ShaderSource::Naga(Cow::Owned(module));
        let raw = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&device.create_pipeline_layout(&layout)),
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[],
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        });
        Pipeline { raw, groups }
    }
}

pub(super) fn bad_argument(index: usize, problem: &str) -> Error {
    Error(format!("argument {index} is refused: {problem}"))
}

impl Form {
    /// The bindings that the shader keeps, and their places.
    fn places(&self, module: &naga::Module, interface: &Interface) -> Vec<(usize, naga::ResourceBinding)> {
        let kept = interface.bindings.iter().enumerate();
        let kept = kept.filter(|&(index, _)| self.stand_ins.as_ref().is_none_or(|stand_ins| stand_ins[index] == index));
        kept.filter_map(|(index, binding)| Some((index, module.global_variables[binding.variable].binding?))).collect()
    }

    /// A driver may assume that two bindings do not overlap, so a buffer that is passed twice is bound once.
    fn specialise(&self, mut module: naga::Module, interface: &Interface) -> naga::Module {
        interface.set_block_size(&mut module.entry_points[0], self.block);
        for (binding, &stand_in) in interface.bindings.iter().zip(self.stand_ins.iter().flatten()) {
            let kept = interface.bindings[stand_in].variable;
            if binding.is_written {
                module.global_variables[kept].space = module.global_variables[binding.variable].space;
            }
            let expressions = module.entry_points[0].function.expressions.iter_mut().map(|(_, expression)| expression);
            for expression in expressions.filter(|each| **each == Expression::GlobalVariable(binding.variable)) {
                *expression = Expression::GlobalVariable(kept);
            }
        }
        module
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Kernel").field("name", &self.name()).finish_non_exhaustive()
    }
}
