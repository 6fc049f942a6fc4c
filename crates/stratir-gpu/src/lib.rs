//! Shaders and launches for the kernels of the `gpu` dialect.
//!
//! [`Shader`] writes kernels as SPIR-V, WGSL or MSL, and [`SharedLayout`] says how much shared memory one needs. With
//! the feature `launch`, a `Device` runs them through wgpu.
//!
//! ```
//! use stratir::prelude::*;
//!
//! let mut context = Context::new();
//! stratir_dialects::register_all(&mut context);
//! let mut ir = Ir::new(context);
//! let module = ir.parse(
//!     "gpu.module @kernels {
//!        gpu.func @fill(%out: memref<?xf32>, %value: f32) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
//!          %i = gpu.global_id x
//!          memref.store %value, %out[%i] : memref<?xf32>
//!          gpu.return
//!        }
//!      }",
//! )?;
//! assert!(stratir_gpu::Shader::new(&ir, module)?.to_wgsl()?.contains("@workgroup_size(8, 1, 1)"));
//! # Ok::<(), Diagnostic>(())
//! ```

// A kernel's interface has parts that only launches read.
#![cfg_attr(not(feature = "launch"), allow(dead_code))]

mod code;
mod kernels;
#[cfg(feature = "launch")]
mod launch;
mod layout;
mod metal;
mod number;
mod shader;
mod shared;
mod translate;

pub use self::kernels::kernels;
#[cfg(feature = "launch")]
pub use self::launch::{Argument, Buffer, Device, Error, HostLaunches, Kernel};
pub use self::shader::Shader;
pub use self::shared::{SharedLayout, SharedVariable};

/// The bits in which a shader is given an `index` argument, or a memref's offset, size or stride. They are read as
/// signed. Inside a kernel and in its buffers, an `index` is as on the host.
pub const INDEX_WIDTH: u32 = 32;

/// naga recurses through nested statements, and does not grow the stack.
fn with_room<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(16 << 20, 32 << 20, work)
}
