//! An extensible compiler IR framework: MLIR's model and text, in pure Rust.
//!
//! A [`Context`] knows the dialects. An [`Ir`] owns the [`Op`]s, [`Block`]s, [`Region`]s and [`Value`]s, and a
//! [`Rewriter`] changes them. Each of the three dereferences to the one before it, so one argument serves everywhere.
//!
//! ```
//! use stratir::prelude::*;
//!
//! /// Integer addition.
//! #[op("toy.add", traits(Pure, Commutative, SameOperandsAndResultType),
//!      format = "$lhs `,` $rhs attr-dict `:` type($sum)")]
//! pub struct AddOp {
//!     lhs: Operand<AnyInteger>,
//!     rhs: Operand<AnyInteger>,
//!     sum: OpResult<AnyInteger>,
//! }
//!
//! struct Toy;
//!
//! impl Dialect for Toy {
//!     const NAME: &str = "toy";
//!
//!     fn register(registry: &mut Registry<'_>) {
//!         registry.add::<AddOp>();
//!     }
//! }
//!
//! let mut context = Context::new();
//! context.register::<Toy>();
//! let mut ir = Ir::new(context);
//! let module = ir.parse("%one = unrealized_conversion_cast to i32\n%two = toy.add %one, %one : i32")?;
//! let add = module.walk_of::<AddOp>(&ir).next().unwrap();
//! assert_eq!(add.lhs(&ir), add.rhs(&ir));
//! assert_eq!(add.display(&ir).to_string(), "%1 = toy.add %0, %0 : i32");
//! # Ok::<(), Diagnostic>(())
//! ```
//!
//! | Feature | Gives |
//! |---|---|
//! | `parallel`, the default | Work on several threads. |
//! | `bytecode` | The module `bytecode`, and a dialect's own encodings. |
//! | `uniformity` | `UniformityAnalysis`, and the passes `annotate-uniformity` and `check-barriers`. |

// Some of what the modules offer each other serves only an optional one.
#![cfg_attr(not(all(feature = "bytecode", feature = "uniformity")), allow(dead_code))]

// The macros name this crate, and `builtin` uses them.
extern crate self as stratir;

pub mod affine;
pub mod analysis;
pub mod builtin;
#[cfg(feature = "bytecode")]
pub mod bytecode;
pub mod constraints;
mod context;
pub mod convert;
pub mod define;
mod diagnostic;
pub mod dynamic;
pub mod elementwise;
pub mod interfaces;
mod ir;
pub mod limits;
pub mod matchers;
pub mod num;
mod parallel;
pub mod pass;
pub mod rewrite;
#[cfg(feature = "test-files")]
#[doc(hidden)]
pub mod test_files;
pub mod text;
pub mod traits;
pub mod transforms;
mod verify;

pub use stratir_macros::{attribute, enumeration, flags, interface, model, op, ty};

pub use self::context::{AttrHandle, Attribute, Context, Definition, Dialect, DialectId, Element};
pub use self::context::{OpKind, Registry, Type, TypeHandle};
pub use self::define::OpHandle;
pub use self::diagnostic::{Diagnostic, Result, Severity, did_you_mean};
pub use self::ir::{Block, Build, Ir, Location, Locations, Mapping, Op, OpState, Order, Region};
pub use self::ir::{SymbolTable, SymbolUse, Use, Value, ValueFields, Values, Visibility, Walk};
pub use self::parallel::with_stack;
pub use self::rewrite::Rewriter;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/dialects.md")]
#[doc = include_str!("../../../docs/passes.md")]
struct Guides;

/// All that the definition of a dialect usually needs.
pub mod prelude {
    pub use crate::constraints::*;
    pub use crate::define::{ArrayOf, ElementSyntax, Enumeration, Flag, OpResult, OpSyntax, Operand};
    pub use crate::define::{Property, Successor, TypeOf};
    pub use crate::interfaces::*;
    pub use crate::rewrite::{InsertPoint, NoMatch, Patterns, Rewrite};
    pub use crate::text::{OpParser, OpPrinter, OperandName, Parser, Printer};
    pub use crate::traits::*;
    pub use crate::{AttrHandle, Attribute, Block, Build, Context, Diagnostic, Dialect, Ir, Location, Op, OpHandle};
    pub use crate::{OpState, Region, Registry, Result, Rewriter, Type, TypeHandle, Value, Values};
    pub use crate::{attribute, enumeration, flags, interface, model, op, register, ty};
}
