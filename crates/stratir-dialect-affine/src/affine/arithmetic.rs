//! The ops that compute one index from a map.

use stratir::affine::{AffineBinaryOp, AffineExpr, AffineExprKind, AffineMap};
use stratir::builtin::AffineMapAttr;
use stratir::prelude::*;
use stratir_dialect_std::support::index_attribute;
use stratir_dialect_std::support::{check_count, require};

use super::bound_map::evaluate;
use super::simplify::{Extreme, simplify_extreme, simplify_maps};
use super::syntax::print_application;
use super::syntax::{check_operand_count, parse_attributes, parse_operands, parse_operands_of};
use super::{BoundMap, UsesMaps};

/// The one result of a map.
#[op(
    "affine.apply",
    traits(NoMemoryEffect, ContextFree, RestrictsOperands),
    implements(Verify, Fold, Speculation, UsesMaps, InferIntRange),
    patterns(simplify_maps),
    format = custom
)]
pub struct ApplyOp {
    /// The map.
    map: Property<AffineMapAttr>,
    /// Its dimensions and symbols. They may be any indices, but that a symbol must not be a mere dimension.
    map_operands: Vec<Operand<Index>>,
    /// Its result.
    result: OpResult<Index>,
}

/// The least of a map's results.
#[op(
    "affine.min",
    traits(NoMemoryEffect, ContextFree),
    implements(Verify, Fold, Speculation, UsesMaps, InferIntRange),
    patterns(simplify_maps, simplify_min),
    format = custom
)]
pub struct MinOp {
    /// The map, which has at least one result.
    map: Property<AffineMapAttr>,
    /// Its dimensions and symbols, which may be any indices.
    map_operands: Vec<Operand<Index>>,
    /// The least result.
    result: OpResult<Index>,
}

/// The greatest of a map's results.
#[op(
    "affine.max",
    traits(NoMemoryEffect, ContextFree),
    implements(Verify, Fold, Speculation, UsesMaps, InferIntRange),
    patterns(simplify_maps, simplify_max),
    format = custom
)]
pub struct MaxOp {
    /// The map, which has at least one result.
    map: Property<AffineMapAttr>,
    /// Its dimensions and symbols, which may be any indices.
    map_operands: Vec<Operand<Index>>,
    /// The greatest result.
    result: OpResult<Index>,
}

fn simplify_min(op: MinOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    simplify_extreme(op.into(), op.bound_map(rewriter), Extreme::Min, rewriter)
}

fn simplify_max(op: MaxOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    simplify_extreme(op.into(), op.bound_map(rewriter), Extreme::Max, rewriter)
}

/// Whether each divisor is a positive constant, so that computing the expression cannot trap.
pub(super) fn is_total(expr: &AffineExpr) -> bool {
    let mut is_total = true;
    expr.visit(&mut |inner| {
        if let AffineExprKind::Binary(op, _, divisor) = inner.kind() {
            is_total &= matches!(op, AffineBinaryOp::Add | AffineBinaryOp::Mul) || divisor.as_constant() > Some(0);
        }
    });
    is_total
}

/// The operand that `expr` is, if it is nothing more.
pub(super) fn lone_operand(expr: &AffineExpr, dim_count: u32) -> Option<usize> {
    match expr.kind() {
        AffineExprKind::Dim(position) => Some(position as usize),
        AffineExprKind::Symbol(position) => Some(dim_count as usize + position as usize),
        _ => None,
    }
}

fn fold(ir: &FoldContext<'_>, map: &AffineMap, operands: Values<'_>, extreme: Extreme) -> Option<Folded> {
    if let [only] = map.results() {
        if let Some(position) = lone_operand(only, map.dim_count()) {
            return Folded::to(operands.get(position)?);
        }
        if let Some(number) = only.as_constant() {
            return Folded::to(index_attribute(ir, number));
        }
    }
    Folded::to(index_attribute(ir, extreme.of(evaluate(ir, map, operands)?)?))
}

macro_rules! map_ops {
    ($($op:ident: $extreme:ident, $is_single:literal;)*) => {$(
        impl $op {
            /// Its map with its operands.
            pub fn bound_map(self, ir: &Ir) -> BoundMap {
                BoundMap::of_property(ir, self.map(ir), self.map_operands(ir))
            }

            /// Creates one, or finds the value that it would fold to.
            #[track_caller]
            pub fn create_or_fold(rewriter: &mut Rewriter<'_>, map: &BoundMap) -> Value {
                rewriter.create_or_fold(Self::build(map.attribute(rewriter), map.values()))[0]
            }
        }

        impl Verify for $op {
            fn verify_op(self, ir: &Ir) -> Result<()> {
                let map = self.map(ir).value(ir);
                let results = match $is_single {
                    true => check_count("a map with one result", 1, map.results().len()),
                    false => require!(!map.results().is_empty(), "needs a map with at least one result"),
                };
                check_operand_count(map, self.operands(ir).len()).and(results).map_err(|problem| self.error(ir, problem))
            }
        }

        impl Fold for $op {
            fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
                fold(ir, self.map(ir).value(ir), self.map_operands(ir), Extreme::$extreme)
            }
        }

        impl Speculation for $op {
            fn can_speculate(self, ir: &Ir) -> bool {
                self.map(ir).value(ir).results().iter().all(is_total)
            }
        }

        impl UsesMaps for $op {
            fn bound_maps(self, ir: &Ir) -> Vec<BoundMap> {
                vec![self.bound_map(ir)]
            }

            fn set_bound_maps(self, rewriter: &mut Rewriter<'_>, maps: &[BoundMap]) {
                self.set_map(rewriter, maps[0].attribute(rewriter));
                self.set_map_operands(rewriter, maps[0].values());
            }
        }

        impl OpSyntax for $op {
            fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
                let attribute = parser.attribute_as::<AffineMapAttr>()?;
                let map = attribute.value(parser.context());
                // For a minimum or maximum, MLIR lets the brackets split the operands anywhere.
                let operands = match $is_single {
                    true => parse_operands_of(parser, map.dim_count(), map.symbol_count())?,
                    false => parse_operands(parser)?.0,
                };
                parse_attributes(parser, &["map"])?;
                parser.build(Self::build(attribute, operands))
            }

            fn print(self, printer: &mut OpPrinter<'_>) {
                let ir = printer.ir();
                printer.write(" ");
                print_application(printer, self.map(ir), self.map_operands(ir));
                printer.attribute_dictionary(self, &["map"]);
            }
        }
    )*};
}

map_ops! {
    ApplyOp: Min, true;
    MinOp: Min, false;
    MaxOp: Max, false;
}
