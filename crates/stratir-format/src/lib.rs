//! The compiler of MLIR's declarative assembly formats.
//!
//! Stratir's macros run it when Rust compiles an op, and Stratir itself when an op is loaded. Nothing here is a
//! promise to other crates.

#![allow(missing_docs, missing_debug_implementations)]

mod ambiguity;
mod compile;
mod fields;
pub mod grammar;
mod held;
mod inference;
mod spacing;
mod steps;

pub use self::compile::{Compiled, HookArgument, compile};
pub use self::fields::{Field, Fields, SameTypes, Sort, Tie};
pub use self::held::Held;
pub use self::spacing::{Spacing, is_opening};
pub use self::steps::{Anchor, Arity, Group, Inference, OptionalSteps, Step};

pub type Checked<T> = Result<T, String>;
