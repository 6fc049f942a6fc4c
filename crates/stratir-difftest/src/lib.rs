//! Differential testing: a pass must keep what a random program computes.
//!
//! [`generate`] writes a program, [`interpret`] runs it, and [`Tester`] compares its runs before and after passes.
//! The interpreter knows ops by name, and computes with Rust's own integers and floats, so that it cannot share a
//! mistake with a fold. [`KernelTester`] does the like for GPU kernels and the uniformity analysis.

mod generate;
mod interpret;
mod kernels;
mod nest_pipelines;
mod random;
mod standalone;
mod tensor_pipelines;
mod tester;

pub use self::generate::{generate, has_nests, has_tensors};
pub use self::interpret::{Datum, Outcome, Pointer, Stop, View, interpret};
pub use self::kernels::{Claim, KernelTester, claims, generate_kernel};
pub use self::random::Random;
pub use self::tester::{Failure, Tester};
