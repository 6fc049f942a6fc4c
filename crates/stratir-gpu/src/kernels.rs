//! Finding kernels, and what a module says about their launches.

use std::rc::Rc;

use hashbrown::HashMap;
use stratir::builtin::IntegerAttr;
use stratir::prelude::*;
use stratir_dialects::gpu::{GpuFuncOp, LaunchFuncOp};

use crate::translate::{self, Indices, Surveyed};

/// The kernels in `root`, which may be one itself, in the order of the text.
pub fn kernels(ir: &Ir, root: impl Into<Op>) -> Vec<GpuFuncOp> {
    root.into().walk(ir).filter_map(|op| translate::as_kernel(ir, op)).collect()
}

/// Surveys kernels, after making sure that none of their barriers can hang.
pub(crate) fn prepare(ir: &Ir, kernels: &[GpuFuncOp]) -> Result<Vec<Surveyed>> {
    let mut modules = HashMap::new();
    let module_of = |kernel: GpuFuncOp| kernel.parent_op(ir).unwrap_or(kernel.into());
    for module in kernels.iter().copied().map(module_of) {
        if !modules.contains_key(&module) {
            stratir::transforms::check_barriers(ir, module)?;
            modules.insert(module, Rc::new(Indices::of(ir, module)?));
        }
    }
    kernels.iter().map(|&kernel| translate::survey(ir, kernel, &modules[&module_of(kernel)])).collect()
}

/// Verifies all that is around `root` too, since a kernel's callees and launches are read.
pub(crate) fn verify(ir: &Ir, root: Op) -> Result<()> {
    outermost(ir, root).ensure_valid(ir)
}

fn outermost(ir: &Ir, op: Op) -> Op {
    op.ancestors(ir).last().unwrap_or(op)
}

/// The constant block sizes that each kernel is launched with, anywhere in the module around `root`.
pub(crate) fn launched_block_sizes(ir: &Ir, root: Op) -> HashMap<Op, Vec<[i64; 3]>> {
    let mut found: HashMap<_, Vec<_>> = HashMap::new();
    for launch in outermost(ir, root).walk_of::<LaunchFuncOp>(ir) {
        let constant = |size: Value| size.constant(ir)?.cast::<IntegerAttr>(ir)?.value(ir).to_i64();
        if let (Ok(kernel), [Some(x), Some(y), Some(z)]) =
            (launch.launched_kernel(ir), launch.block_size(ir).map(constant))
        {
            found.entry(kernel.into()).or_default().push([x, y, z]);
        }
    }
    for sizes in found.values_mut() {
        sizes.sort_unstable();
        sizes.dedup();
    }
    found
}

/// A block size whose threads can be counted in a signed word.
pub(crate) fn check_block_size(size: [i64; 3]) -> Result<[u32; 3], String> {
    if size.iter().any(|&threads| threads < 1) {
        return Err(format!("a block of {} has no threads", dimensions(size)));
    }
    match size.into_iter().try_fold(1, i64::checked_mul).map(i32::try_from) {
        Some(Ok(_)) => Ok(size.map(|threads| threads as u32)),
        _ => Err(overflow(format_args!("a block of {} threads", dimensions(size)))),
    }
}

pub(crate) fn overflow(number: impl std::fmt::Display) -> String {
    format!("{number} overflows the 32 bits that the device has for it")
}

pub(crate) fn dimensions([x, y, z]: [impl std::fmt::Display; 3]) -> String {
    format!("{x}x{y}x{z}")
}

/// A symbol's name, with only what every shader language allows in one.
pub(crate) fn identifier(ir: &Ir, symbol: Op) -> String {
    let name = symbol.symbol_name(ir).map_or(&[][..], |name| name.bytes(ir));
    let words = name.split(|byte| !byte.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut name = words.map(String::from_utf8_lossy).collect::<Vec<_>>().join("_");
    name.truncate(200);
    if name.starts_with(|first: char| first.is_ascii_alphabetic()) { name } else { format!("k{name}") }
}
