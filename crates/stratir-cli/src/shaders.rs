//! The translations of kernels.

use std::io::Write;

use stratir::Ir;
use stratir::builtin::ModuleOp;
use stratir::prelude::*;
use stratir_gpu::{Device, Shader, SharedLayout};

use crate::writers::{Unwritten, WriteSettings};

/// The shared memory that WebGPU promises on every device.
const BASELINE_SHARED_LIMIT: u64 = 16384;

pub(crate) fn write_spirv(
    _: &WriteSettings<'_>,
    ir: &mut Ir,
    module: ModuleOp,
    out: &mut dyn Write,
) -> Result<(), Unwritten> {
    let words = Shader::new(ir, module)?.to_spirv()?;
    Ok(out.write_all(&words.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<_>>())?)
}

pub(crate) fn write_wgsl(
    _: &WriteSettings<'_>,
    ir: &mut Ir,
    module: ModuleOp,
    out: &mut dyn Write,
) -> Result<(), Unwritten> {
    Ok(out.write_all(Shader::new(ir, module)?.to_wgsl()?.as_bytes())?)
}

pub(crate) fn write_msl(
    _: &WriteSettings<'_>,
    ir: &mut Ir,
    module: ModuleOp,
    out: &mut dyn Write,
) -> Result<(), Unwritten> {
    Ok(out.write_all(Shader::new(ir, module)?.to_msl()?.as_bytes())?)
}

/// Lists the shared variables of each kernel. It is an error if one has more than the device does.
pub(crate) fn write_shared_layout(
    settings: &WriteSettings<'_>,
    ir: &mut Ir,
    module: ModuleOp,
    out: &mut dyn Write,
) -> Result<(), Unwritten> {
    let device = if settings.line.switch(BASELINE.name).unwrap_or(true) { None } else { open_device(false).ok() };
    let (limit, holder) = device.map_or((BASELINE_SHARED_LIMIT, "WebGPU's baseline".into()), |device| {
        (device.shared_memory_limit(), format!("the adapter {}", device.name()))
    });
    for kernel in stratir_gpu::kernels(ir, module) {
        let (layout, name) = (SharedLayout::of(ir, kernel)?, Attribute::from(kernel.sym_name(ir)));
        let total = layout.total();
        writeln!(out, "kernel {}: {total} of the {limit} bytes of {holder}", name.display(ir))?;
        for variable in layout.variables() {
            let (offset, size, alignment) = (variable.offset(), variable.size(), variable.alignment());
            writeln!(
                out,
                "  offset {offset}, size {size}, alignment {alignment}: {}",
                variable.location().display(ir)
            )?;
        }
        if total > limit {
            ir.emit(
                kernel.error(
                    ir,
                    format_args!("needs {total} bytes of shared memory, but the limit of {holder} is {limit}"),
                ),
            );
        }
    }
    Ok(())
}

pub(crate) const BASELINE: crate::flags::Flag =
    crate::flags::switch("gpu-baseline", "Keep to the features and limits that WebGPU promises on every device");

pub(crate) fn open_device(is_baseline: bool) -> Result<Device, stratir_gpu::Error> {
    if is_baseline { Device::open_baseline() } else { Device::open() }
}
