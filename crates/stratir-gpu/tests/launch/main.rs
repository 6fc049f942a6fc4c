//! The tests that need an adapter. `cargo test --workspace --test launch` runs them.

mod constants;
mod indices;
mod library;
mod math;
mod numbers;
mod rounding;
mod subgroups;
mod threads;

use stratir::builtin::ModuleOp;
use stratir::prelude::*;
use stratir_gpu::{Buffer, Device};

fn parse(text: &str) -> (Ir, ModuleOp) {
    let mut context = Context::new();
    stratir_dialects::register_all(&mut context);
    let mut ir = Ir::new(context);
    let module = ir.parse(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    (ir, module)
}

fn device() -> Device {
    static DEVICE: std::sync::OnceLock<Device> = std::sync::OnceLock::new();
    DEVICE.get_or_init(|| Device::open().unwrap()).clone()
}

fn read_ints(buffer: &Buffer) -> Vec<i32> {
    buffer.read().unwrap().as_chunks().0.iter().copied().map(i32::from_le_bytes).collect()
}
