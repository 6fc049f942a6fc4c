//! Rewrite patterns as data: MLIR's `pdl` dialect, and what runs it.
//!
//! ```
//! use stratir::prelude::*;
//! use stratir::rewrite::Greedy;
//! use stratir_pdl::{Natives, PdlPatterns, dialect::Pdl};
//!
//! let mut context = Context::new();
//! context.register::<Pdl>().allow_unregistered_dialects(true);
//! let ir = &mut Ir::new(context);
//! let text = r#"pdl.pattern @skip_copy : benefit(1) {
//!     %x = operand
//!     %type = type
//!     %copy = operation "toy.copy"(%x : !pdl.value) -> (%type : !pdl.type)
//!     rewrite %copy { replace %copy with (%x : !pdl.value) }
//! }"#;
//! let mut patterns = Patterns::new();
//! PdlPatterns::parse(ir.context(), text, "copy.mlir", &Natives::new())?.add_to(&mut patterns);
//!
//! let module = ir.parse(r#"%a = "toy.read"() : () -> i32  %b = "toy.copy"(%a) : (i32) -> i32"#)?;
//! Greedy::new().converge(&mut Rewriter::new(ir), module, &patterns)?;
//! assert_eq!(module.body(ir).ops(ir).count(), 1);
//! # Ok::<(), Diagnostic>(())
//! ```
//!
//! Each pattern is compiled to two lists of steps. Those in `matcher` fill numbered slots with parts of the IR and test
//! them, and those in `rewrite` read the slots. One index over the tests of all the patterns picks the few that are worth
//! running on an op. The guide is `docs/pdl.md`.

mod compile;
pub mod dialect;
mod entity;
mod matcher;
mod natives;
mod pass;
mod patterns;
mod rewrite;

pub use self::entity::{Entities, Entity, IsEntity};
pub use self::natives::Natives;
pub use self::pass::ApplyPdl;
pub use self::patterns::PdlPatterns;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/pdl.md")]
struct Guide;
