//! Dialect conversion: rewriting ops, and the types of their values, until a [`Target`] accepts them.
//!
//! There is no rollback. Where a converted value meets an op that is not yet converted, an
//! [`UnrealizedConversionCastOp`](crate::builtin::UnrealizedConversionCastOp) joins the two, so every op always sees
//! the types that it had. Casts that cancel are removed at the end.
//!
//! ```
//! use stratir::convert::{Conversion, Mode};
//! use stratir::prelude::*;
//!
//! let mut context = Context::new();
//! context.allow_unregistered_dialects(true);
//! let mut ir = Ir::new(context);
//! let module = ir.parse(r#""old.op"() : () -> ()"#)?;
//!
//! let mut conversion = Conversion::new();
//! conversion.target().legal_dialect::<stratir::builtin::Builtin>();
//! let error = conversion.run(&mut Rewriter::new(&mut ir), module, Mode::Full).unwrap_err();
//! assert!(error.message().contains("'old.op'"));
//! # Ok::<(), Diagnostic>(())
//! ```

mod casts;
mod converter;
mod driver;
mod edges;
mod patterns;
mod retype;
mod target;
mod types;

pub use self::casts::ReconcileCasts;
pub use self::converter::Converter;
pub use self::driver::{Conversion, Mode};
pub use self::target::Target;
pub use self::types::{TypeConverter, Types};
