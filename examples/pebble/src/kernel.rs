//! A function of Pebble, run on a GPU for many arguments at once.

use std::error::Error;

use stratir::builtin::{IntegerType, MemRefType, ModuleOp, StringAttr};
use stratir::prelude::*;
use stratir_dialects::{arith, func, gpu, memref};
use stratir_gpu::{Argument, Device};

/// The threads in one block.
pub const BLOCK: u32 = 64;

/// Moves the functions of a [lowered](crate::lower) module to the device, with a kernel that stores `name(i)` at each
/// index `i` of its buffer.
pub fn add_kernel(ir: &mut Ir, module: ModuleOp, name: &str) -> Result<()> {
    let callee = module.symbols(ir).lookup(ir, StringAttr::new(ir, name)).and_then(|op| op.cast::<func::FuncOp>(ir));
    let callee = callee.ok_or_else(|| module.error(ir, format_args!("has no function `{name}`")))?;
    let (functions, int): (Vec<_>, Type) = (module.body(ir).ops(ir).collect(), IntegerType::signless(ir, 32).into());
    if callee.signature(ir).inputs(ir) != [int] || callee.signature(ir).results(ir) != [int] {
        return Err(callee.error(ir, "must take an `int` and give one"));
    }
    let rw = &mut Rewriter::new(ir);
    let device = gpu::GpuModuleOp::define(rw.before(callee), "pebble$device");
    functions.into_iter().for_each(|function| rw.move_op(function, InsertPoint::End(device.body(rw))));

    let buffer = MemRefType::new(rw, &[stratir::builtin::DYNAMIC], int);
    let kernel = gpu::GpuFuncOp::define_kernel(rw, "pebble$map", &[buffer.into()], &[], &[]);
    kernel.set_known_block_size(rw, Some(vec![BLOCK as i32, 1, 1]));
    let index = rw.create(gpu::GlobalIdOp::build(gpu::Dimension::X)).result(rw);
    let argument = rw.create(arith::IndexCastOp::build(index, int)).result_at(rw, 0);
    let result = rw.create(func::CallOp::to(rw, callee, [argument])).result_at(rw, 0);
    rw.create(memref::StoreOp::build(result, kernel.entry(rw).argument(rw, 0), [index]));
    rw.create(gpu::ReturnOp::build([]));
    module.verify(rw)
}

/// Launches the kernel that [`add_kernel`] made, and gives the results for the arguments below `count`.
pub fn launch(ir: &Ir, module: ModuleOp, count: u16) -> Result<Vec<i32>, Box<dyn Error>> {
    let (device, blocks) = (Device::open()?, u32::from(count).div_ceil(BLOCK).max(1));
    let kernel = device.compile(ir, module)?.remove(0);
    let buffer = device.zeroed_buffer((4 * blocks * BLOCK).into())?;
    kernel.launch([blocks, 1, 1], [BLOCK, 1, 1], &[Argument::memref(&buffer, &[(blocks * BLOCK).into()])])?;
    Ok(buffer.read()?.as_chunks().0.iter().take(count.into()).map(|&bytes| i32::from_le_bytes(bytes)).collect())
}
