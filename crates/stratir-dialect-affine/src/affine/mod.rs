//! The `affine` dialect: loops, conditions and accesses whose indices are affine maps.
//!
//! # Dimensions and symbols
//!
//! A *scope* is a function, a module or an op that is an [`AffineScope`]. A *symbol* is an index that is fixed while its
//! scope runs: one defined directly in the scope or outside it, a constant, a pure op of symbols, or a size of a buffer
//! that is known to be one. A *dimension* is a symbol, the counter of an `affine.for` or `affine.parallel`, or an
//! `affine.apply`, `affine.linearize_index` or `affine.delinearize_index` of dimensions.
//!
//! Loops, conditions and accesses take only these. If a pass gives one of them another value, say by inlining it into a
//! loop, the op is [mended](mend_operands) when that pass ends.
//!
//! # Arithmetic
//!
//! An expression that overflows is poison. Division by zero, a modulus or basis that is not positive, and a step that
//! is not positive are undefined behaviour.

mod access;
mod arithmetic;
mod bound_map;
mod builders;
mod conditional;
mod dma;
mod expand;
mod index_folds;
mod index_ops;
mod lower;
mod lower_regions;
mod memory;
mod parallel;
mod ranges;
mod roles;
mod rules;
mod sequential;
mod simplify;
mod syntax;

use stratir::prelude::*;
use stratir_dialect_std::arith::Arith;
use stratir_dialect_std::scf::Scf;
use stratir_dialect_std::vector::Vector;

pub use self::access::*;
pub use self::arithmetic::*;
pub use self::bound_map::{AnyUsesMaps, BoundMap, UsesMaps};
pub use self::conditional::*;
pub use self::dma::*;
pub use self::expand::{expand_expr, expand_map};
pub use self::index_ops::*;
pub use self::lower::{ExpandIndexOps, LowerAffine, expand_index_ops, lower_affine};
pub use self::parallel::*;
pub use self::roles::{is_valid_dim, is_valid_symbol};
pub use self::rules::mend_operands;
pub use self::sequential::*;

/// The dialect, to pass to [`Context::register`]. It brings those that it is lowered to.
#[derive(Debug)]
pub struct Affine;

impl Dialect for Affine {
    const NAME: &str = "affine";
    const POSITIONAL_PROPERTIES: bool = true;
    // Files from before the dialect was whole may hold any name of it as unregistered.
    const IS_PARTIAL: bool = true;

    fn register(registry: &mut Registry<'_>) {
        registry.context().register::<Scf>().register::<Vector>();
        register!(registry, [ApplyOp, MinOp, MaxOp, LinearizeIndexOp, DelinearizeIndexOp]);
        register!(registry, [ForOp, ParallelOp, IfOp, YieldOp]);
        register!(registry, [LoadOp, StoreOp, VectorLoadOp, VectorStoreOp, PrefetchOp, DmaStartOp, DmaWaitOp]);
        registry.context().attach::<rules::Rules>();
    }

    fn materialize_constant(context: &Context, value: Attribute, ty: Type) -> Option<OpState> {
        Arith::materialize_constant(context, value, ty)
    }
}

/// Leaves the body of a loop, or a side of a conditional.
#[op(
    "affine.yield",
    traits(Pure, ReturnLike, HasParent<ForOp, IfOp, ParallelOp>),
    implements(Verify),
    format = "attr-dict ($values^ `:` type($values))?"
)]
pub struct YieldOp {
    /// The results of the op around it, the carried values of the next trip, or what is to be reduced.
    values: Vec<Operand>,
}

impl Verify for YieldOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let Some(parent) = self.parent_op(ir) else { return Ok(()) };
        let results = ("parent's results", parent.results(ir));
        stratir_dialect_std::support::check_types(self.into(), ir, ("operands", self.values(ir)), results)
    }
}
