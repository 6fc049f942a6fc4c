//! The numbers that constants hold: integers of any width and floats of every builtin format.
//!
//! Results do not depend on the host, so folding gives the same IR everywhere. [`ScalarOp`] is the table of what
//! each operation on them computes, and of when it is poison or undefined.
//!
//! ```
//! use stratir::num::{Float, FloatFormat, Int};
//!
//! let sum = Int::from_i64(8, 100).wrapping_add(&Int::from_i64(8, 100));
//! assert_eq!(sum.to_i64(), Some(-56));
//! assert_eq!(Float::from_int(FloatFormat::F16, &sum, false).to_string(), "2.000000e+02");
//! ```

mod comparison;
mod decimal;
mod float;
mod float_arith;
mod float_text;
mod format;
mod int;
mod int_arith;
mod operation;
mod round;

pub use comparison::{FloatComparison, IntComparison};
pub use float::Float;
pub use format::FloatFormat;
pub use int::Int;
pub use operation::{Cast, FloatOp, IntOp, NoValue, Scalar, ScalarOp, ScalarType};
pub use round::Rounding;
