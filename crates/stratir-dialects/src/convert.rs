//! Lowerings: from each level to the next, and from every dialect here to `llvm`.

#[doc(inline)]
pub use stratir_dialect_std::convert::*;
