//! IRDL: dialects that are defined in IR, and loaded while the program runs. The guide is `docs/irdl.md`.
//!
//! ```
//! use stratir::prelude::*;
//!
//! let mut context = Context::new();
//! context.register::<stratir_irdl::Irdl>();
//! let ir = &mut Ir::new(context);
//! let definitions = r#"
//!     irdl.dialect @coin {
//!       irdl.operation @toss attributes {stratir.format = "attr-dict"} {
//!         %bit = irdl.is i1
//!         irdl.results(heads: %bit)
//!       }
//!     }"#;
//! stratir_irdl::load(ir.context(), definitions, "coin.irdl")?;
//! assert!(ir.parse("%heads = coin.toss").is_ok());
//! assert!(ir.parse(r#"%heads = "coin.toss"() : () -> f32"#).is_err());
//! # Ok::<(), Diagnostic>(())
//! ```

mod bases;
mod constraints;
mod dialect;
mod export;
mod load;

pub use self::dialect::*;
pub use self::export::export;
pub use self::load::{load, load_from};

/// How many constraints one definition can have.
pub const MAX_CONSTRAINTS: usize = 10_000;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/irdl.md")]
struct Guide;
