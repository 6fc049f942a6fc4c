//! Going between the indices of an element and its position in row-major order.
//!
//! A *basis* has the size of each dimension. It may leave out the first, which takes no part in the arithmetic.

use stratir::builtin::DYNAMIC;
use stratir::define::NativeFlag;
use stratir::prelude::*;
use stratir_dialect_std::support::{Checked, check_count, require};

use super::index_folds::{drop_unit_indices, drop_unit_results};

/// Splits a position into indices. The first is rounded down and has no bound, and the others are within their sizes.
#[op(
    "affine.delinearize_index",
    traits(NoMemoryEffect, ContextFree),
    implements(Verify, Fold, Speculation, InferIntRange),
    patterns(drop_unit_results),
    format = "$linear_index `into` custom<Basis>($dynamic_basis, $static_basis) attr-dict `:` type($multi_index)"
)]
pub struct DelinearizeIndexOp {
    /// The position.
    linear_index: Operand<Index>,
    /// The sizes that are values.
    dynamic_basis: Vec<Operand<Index>>,
    /// The sizes, which are positive, with `DYNAMIC` for each that is a value.
    static_basis: Property<Vec<i64>>,
    /// The indices.
    multi_index: Vec<OpResult<Index>>,
}

/// Joins indices into a position.
#[op(
    "affine.linearize_index",
    traits(Pure, ContextFree),
    implements(Verify, Fold),
    patterns(drop_unit_indices),
    format = "custom<Indices>($disjoint, $multi_index) `by` custom<Basis>($dynamic_basis, $static_basis) \
              attr-dict `:` type($linear_index)"
)]
pub struct LinearizeIndexOp {
    /// The indices.
    multi_index: Vec<Operand<Index>>,
    /// The sizes that are values.
    dynamic_basis: Vec<Operand<Index>>,
    /// The sizes, with `DYNAMIC` for each that is a value.
    static_basis: Property<Vec<i64>>,
    /// A promise that each index but the first is at least 0 and below its size. If it is broken, the result is poison.
    #[default(false)]
    disjoint: Property<NativeFlag>,
    /// The position.
    linear_index: OpResult<Index>,
}

fn check_basis(basis: &[i64], values: usize, indices: usize) -> Checked {
    let sizes = basis.len();
    require!(
        indices == sizes || indices == sizes + 1,
        "needs {sizes} or {} indices for its basis, not {indices}",
        sizes + 1
    )?;
    check_count("one value for each dynamic size", basis.iter().filter(|&&size| size == DYNAMIC).count(), values)
}

impl Verify for DelinearizeIndexOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let basis = self.static_basis(ir);
        check_basis(&basis, self.dynamic_basis(ir).len(), self.results(ir).len())
            .and(require!(basis.iter().all(|&size| size > 0 || size == DYNAMIC), "needs sizes that are positive"))
            .map_err(|problem| self.error(ir, problem))
    }
}

impl Verify for LinearizeIndexOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        check_basis(&self.static_basis(ir), self.dynamic_basis(ir).len(), self.multi_index(ir).len())
            .map_err(|problem| self.error(ir, problem))
    }
}

impl Speculation for DelinearizeIndexOp {
    fn can_speculate(self, ir: &Ir) -> bool {
        let divisor_count = self.results(ir).len().saturating_sub(1);
        self.static_basis(ir).iter().rev().take(divisor_count).all(|&size| size > 0)
    }
}

fn parse_indices(parser: &mut OpParser<'_, '_>) -> Result<(bool, Vec<OperandName>)> {
    Ok((parser.eat("disjoint"), parser.list("[", "]", OpParser::operand)?))
}

fn print_indices(printer: &mut OpPrinter<'_>, is_disjoint: bool, indices: Values<'_>) {
    printer.list(if is_disjoint { "disjoint [" } else { "[" }, "]", indices, OpPrinter::value);
}

fn parse_basis(parser: &mut OpParser<'_, '_>) -> Result<(Vec<OperandName>, Vec<i64>)> {
    let mut names = Vec::new();
    let sizes = parser.list("(", ")", |parser| {
        if !parser.at("%") {
            return parser.integer();
        }
        names.push(parser.operand()?);
        Ok(DYNAMIC)
    })?;
    Ok((names, sizes))
}

fn print_basis(printer: &mut OpPrinter<'_>, mut values: Values<'_>, sizes: Vec<i64>) {
    printer.list("(", ")", sizes, |printer, size| match (size == DYNAMIC).then(|| values.next()).flatten() {
        Some(value) => printer.value(value),
        None => printer.signed(size),
    });
}
