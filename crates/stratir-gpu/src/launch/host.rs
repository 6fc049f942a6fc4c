//! `gpu.launch_func` in host code that is compiled and run in this process.
#![allow(unsafe_code)]

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use hashbrown::HashMap;
use stratir::builtin::{IndexType, IntegerAttr, IntegerType, ModuleOp, StringAttr, UnrealizedConversionCastOp};
use stratir::prelude::*;
use stratir_dialects::gpu::{GpuFuncOp, GpuModuleOp, LaunchFuncOp};
use stratir_dialects::memory::{self, AddressSpace};
use stratir_dialects::{arith, func, llvm};

use super::argument::{Argument, Passed};
use super::extent::{Extent, cover, read_integers, snapshot};
use super::host_index::Width;
use super::kernel::{Kernel, Translated, bad_argument};
use super::{Buffer, Device, Error};
use crate::number::Kind;
use crate::translate::{Parameter, Resource};

/// The grid's and the block's sizes come before a kernel's arguments.
const SIZE_COUNT: usize = 6;

/// The launches of a host program, each of which copies its buffers to the device and back.
///
/// [`extract`](Self::extract) turns each into a call of the C function [`SYMBOL`](Self::SYMBOL), which whoever runs
/// the program provides, and which is to call [`launch`](Self::launch) with its two arguments.
pub struct HostLaunches {
    context: Arc<Context>,
    sites: Vec<Site>,
    kernels: Vec<Arc<Translated>>,
    loaded: Mutex<Loaded>,
}

struct Site {
    location: Location,
    kernel: usize,
    /// That of the grid's and the block's sizes.
    size_width: Width,
    index_width: Width,
}

#[derive(Default)]
struct Loaded {
    kernels: HashMap<usize, Arc<Kernel>>,
    globals: HashMap<Op, Arc<Buffer>>,
}

impl HostLaunches {
    /// The function that host code calls: `void (uint64_t site, const void **operands)`.
    pub const SYMBOL: &str = "stratir.gpu.launch";

    /// Translates the kernels that a module launches, replaces each launch with a call, and erases every
    /// `gpu.module`. It opens no device.
    ///
    /// # Errors
    ///
    /// As for [`Shader::new`](crate::Shader::new), or if a launch is asynchronous, has clusters, or shares memory that
    /// holds an `index` of 32 bits.
    pub fn extract(ir: &mut Ir, module: ModuleOp) -> Result<Self> {
        module.ensure_valid(ir)?;
        let (mut launches, mut modules) = (Vec::new(), Vec::new());
        // Most programs have no kernels, and their functions need not be searched.
        let mut pending = vec![module];
        while let Some(holder) = pending.pop() {
            let (body, before) = (holder.body(ir), modules.len());
            modules.extend(body.ops_of::<GpuModuleOp>(ir).map(Op::from));
            pending.extend(body.ops_of::<ModuleOp>(ir));
            if modules.len() > before {
                let host = body.ops(ir).filter(|op| !op.is::<GpuModuleOp>(ir) && !op.is::<ModuleOp>(ir));
                launches.extend(host.flat_map(|op| op.walk_of::<LaunchFuncOp>(ir)));
            }
        }
        let (mut numbers, mut kernels, mut sites) = (HashMap::<Op, usize>::new(), Vec::<GpuFuncOp>::new(), Vec::new());
        for &launch in &launches {
            check_launch(ir, launch)?;
            let function = launch.launched_kernel(ir)?;
            let kernel = *numbers.entry(function.into()).or_insert_with(|| {
                kernels.push(function);
                kernels.len() - 1
            });
            let index_width = Width::of_index(ir, launch, function)?;
            let size_width = match launch.grid_size(ir)[0].ty(ir) {
                ty if ty.is::<IndexType>(ir) => index_width,
                ty if ty.is_signless(ir, 32) => Width::Narrow,
                _ => Width::Wide,
            };
            sites.push(Site { location: launch.location(ir), kernel, size_width, index_width });
        }
        let kernels = Translated::all(ir, &kernels)?;
        let rewriter = &mut Rewriter::new(ir);
        (0..).zip(launches).for_each(|(site, launch)| replace_launch(rewriter, launch, site));
        rewriter.erase_all(&modules);
        Ok(Self { context: Arc::clone(ir.context()), sites, kernels, loaded: Mutex::default() })
    }

    /// Whether the module had no launch.
    pub fn is_empty(&self) -> bool {
        self.sites.is_empty()
    }

    /// An error at the place of a launch, such as that no device can be opened for it.
    ///
    /// # Panics
    ///
    /// If `site` is not from the host code.
    pub fn failure(&self, site: u64, error: &Error) -> Diagnostic {
        let site = &self.sites[site as usize];
        Diagnostic::error(&self.context, site.location, self.kernels[site.kernel].cannot_launch(error))
    }

    /// Runs one launch to its end. Every call must have the same device.
    ///
    /// # Errors
    ///
    /// As for [`Device::compile`] and [`Kernel::launch`].
    ///
    /// # Safety
    ///
    /// `site` and `operands` must be what the host code passed, and its memrefs and pointers must be valid.
    pub unsafe fn launch(&self, device: &Device, site: u64, operands: *const *const u8) -> Result<()> {
        let Site { kernel, size_width, index_width, .. } = self.sites[site as usize];
        let count = SIZE_COUNT + self.kernels[kernel].interface().parameters.len();
        // SAFETY: `replace_launch` passes the address of each size and each argument.
        unsafe {
            let (sizes, arguments) = std::slice::from_raw_parts(operands, count).split_at(SIZE_COUNT);
            let [grid, block] =
                [0, 3].map(|first| std::array::from_fn(|dim| read_integers(sizes[first + dim], size_width, 1)[0]));
            self.run(device, kernel, (grid, block), arguments, index_width).map_err(|error| self.failure(site, &error))
        }
    }

    fn load(&self, device: &Device, kernel: usize) -> Result<Arc<Kernel>, Error> {
        let loaded = &mut *self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if !loaded.kernels.contains_key(&kernel) {
            loaded.kernels.insert(kernel, Arc::new(Kernel::new(device, &self.kernels[kernel], &mut loaded.globals)?));
        }
        Ok(Arc::clone(&loaded.kernels[&kernel]))
    }

    /// # Safety
    /// Each of `operands` must be the address of a valid argument.
    unsafe fn run(
        &self,
        device: &Device,
        kernel: usize,
        (grid, block): ([i64; 3], [i64; 3]),
        operands: &[*const u8],
        index_width: Width,
    ) -> Result<(), Error> {
        let (interface, sizes) = (self.kernels[kernel].interface(), self.kernels[kernel].check_sizes(grid, block)?);
        let (mut extents, mut values) = (Vec::new(), Vec::new());
        for (index, (parameter, &operand)) in interface.parameters.iter().zip(operands).enumerate() {
            // SAFETY: the caller vouches for the operand.
            values.push(unsafe {
                match parameter {
                    Parameter::Value { leaves, .. } if leaves[..] == [(0, Kind::Index)] => {
                        Some(Argument::index(read_integers(operand, index_width, 1)[0]))
                    }
                    Parameter::Value { size, .. } => {
                        Some(Argument::bytes(std::slice::from_raw_parts(operand, *size as usize)))
                    }
                    Parameter::Buffer { .. } => {
                        let extent = Extent::read(operand, parameter, index_width);
                        extents.push(extent.map_err(|problem| bad_argument(index, &problem))?);
                        None
                    }
                }
            });
        }
        for binding in interface.bindings.iter().filter(|binding| binding.is_written) {
            if let Resource::Argument(number) = binding.resource
                && let Some(extent) = extents.get_mut(number as usize)
            {
                extent.is_written = true;
            }
        }
        let (kernel, (ranges, owners)) = (self.load(device, kernel)?, cover(&extents));
        let members =
            |range: usize| extents.iter().zip(&owners).filter(move |pair| *pair.1 == range).map(|pair| pair.0);
        let (mut buffers, mut originals) = (Vec::new(), Vec::new());
        for (index, range) in ranges.iter().enumerate() {
            let buffer = device.zeroed_buffer(range.len() as u64)?;
            // SAFETY: the caller vouches for the memrefs.
            let original = unsafe { snapshot(range, members(index)) };
            buffer.write(&original)?;
            buffers.push(buffer);
            originals.extend(members(index).any(|extent| extent.is_written).then_some((index, original)));
        }
        let mut memrefs = extents.iter().zip(&owners).map(|(extent, &owner)| {
            let start = if extent.bytes.is_empty() { 0 } else { extent.base as i64 - ranges[owner].start as i64 };
            Argument(Passed::Buffer { buffer: &buffers[owner], view: Some(extent.view.clone()), start })
        });
        let arguments = values.into_iter().filter_map(|value| value.or_else(|| memrefs.next()));
        kernel.start(sizes, &arguments.collect::<Vec<_>>())?;
        device.wait()?;
        for (index, original) in originals {
            let contents = buffers[index].read()?;
            for extent in members(index).filter(|extent| extent.is_written) {
                let own = extent.within(&ranges[index]);
                // SAFETY: as above.
                unsafe { extent.update(&original[own.clone()], &contents[own]) };
            }
        }
        Ok(())
    }
}

fn check_launch(ir: &Ir, launch: LaunchFuncOp) -> Result<()> {
    let is_async = launch.async_token(ir).is_some()
        || launch.async_object(ir).is_some()
        || !launch.async_dependencies(ir).is_empty();
    let problem = if is_async {
        "launches are not asynchronous here"
    } else if launch.cluster_size(ir).is_some() {
        "wgpu has no clusters of blocks"
    } else if ["arith", "func", "llvm", "memory"].into_iter().any(|name| ir.dialect(name).is_none()) {
        "it needs the dialects `arith`, `func`, `llvm` and `memory`"
    } else {
        return Ok(());
    };
    Err(launch.error(ir, format_args!("cannot be run: {problem}")))
}

/// Stores a value in a new variable, and gives its address.
fn spill(rewriter: &mut Rewriter<'_>, value: Value) -> Value {
    let declaration = memory::DeclareVariableOp::of(rewriter, value.ty(rewriter), AddressSpace::Local, 8);
    let pointer = rewriter.create(declaration).pointer(rewriter);
    rewriter.create(memory::StoreOp::build(value, pointer));
    pointer
}

fn replace_launch(rewriter: &mut Rewriter<'_>, launch: LaunchFuncOp, site: i64) {
    let ir: &Ir = rewriter;
    let operands = [&launch.grid_size(ir)[..], &launch.block_size(ir), &launch.kernel_operands(ir).to_vec()].concat();
    let types = [IntegerType::signless(ir, 64).into(), llvm::PointerType::new(ir, 0).into()];
    let (name, holder) = (StringAttr::new(ir, HostLaunches::SYMBOL), Op::from(launch).parent_of_type::<ModuleOp>(ir));
    let declared = Op::from(launch).lookup_symbol(ir, name).and_then(|op| op.cast::<func::FuncOp>(ir));
    let function = declared.unwrap_or_else(|| {
        let body = holder.expect("a launch is in a module").body(rewriter);
        func::FuncOp::declare(rewriter.set_insertion_point(InsertPoint::End(body)), HostLaunches::SYMBOL, &types, &[])
    });
    rewriter.before(launch);
    let addresses: Vec<_> = operands.into_iter().map(|operand| spill(rewriter, operand)).collect();
    let list =
        memory::StructType::new(rewriter, addresses.iter().map(|address| address.ty(rewriter)).collect::<Vec<_>>());
    let list = rewriter.create(memory::AggregateOp::build(addresses, list)).result(rewriter);
    let list = spill(rewriter, list);
    let list = rewriter.create(UnrealizedConversionCastOp::build([list], [types[1]]));
    let site = rewriter.create(arith::ConstantOp::build(IntegerAttr::from_i64(rewriter, types[0], site)));
    let arguments = [Op::from(site), list.into()].map(|op| op.result_at(rewriter, 0));
    rewriter.replace_with(launch, func::CallOp::to(rewriter, function, arguments));
}

impl fmt::Debug for HostLaunches {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HostLaunches").field("sites", &self.sites.len()).finish_non_exhaustive()
    }
}
