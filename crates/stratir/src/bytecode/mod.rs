//! MLIR's bytecode, in and out. `docs/bytecode.md` is the guide.
//!
//! ```
//! use stratir::bytecode::{ReadOptions, WriteOptions};
//! use stratir::{Context, Ir};
//!
//! let mut ir = Ir::new(Context::new());
//! let module = ir.parse("module @answer attributes {my.value = 42} {}")?;
//! let mut bytes = Vec::new();
//! module.write_bytecode(&ir, WriteOptions::new(), &mut bytes)?;
//!
//! let copy = ir.read_bytecode(&bytes, &ReadOptions::new("answer.mlirbc"))?;
//! assert_eq!(copy.display(&ir).to_string(), module.display(&ir).to_string());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod format;
mod read;
mod write;

pub use self::read::{Decoder, LazyModule, ReadOptions};
pub use self::write::{Encoder, WriteOptions};

/// The newest version of the format that can be read and written. All earlier ones can be too.
pub const VERSION: u64 = 6;

/// Whether `bytes` start with the magic number of bytecode.
pub fn is_bytecode(bytes: &[u8]) -> bool {
    bytes.starts_with(format::MAGIC)
}
