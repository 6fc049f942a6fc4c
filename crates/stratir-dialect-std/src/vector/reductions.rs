//! Combining elements along chosen dimensions.

use stratir::builtin::VectorType;
use stratir::prelude::*;

use super::masking::pure_unless_masked;
use super::patterns::extract;
use super::{CombiningKind, MaskOp, Maskable, ShapeCastOp, VectorWithDimensions};
use super::{dimensions, mask_for, vector_of, vector_type, verify_by_check};
use crate::memref::{Checked, Mixed, check_type, require, shown_numbers};

/// Combines the elements along some dimensions into an accumulator, in row-major order.
#[op(
    "vector.multi_reduction",
    traits(ContextFree),
    implements(Verify, Maskable, MemoryEffects, Speculation),
    patterns(combine_single_elements),
    format = "$kind `,` $source `,` $acc attr-dict $reduction_dims `:` type($source) `to` type($result)"
)]
pub struct MultiReductionOp {
    /// How they are combined.
    kind: Property<CombiningKind>,
    /// The elements.
    source: Operand<VectorWithDimensions>,
    /// What comes before them.
    #[same_type(result)]
    acc: Operand,
    /// The dimensions that are reduced.
    reduction_dims: Property<Vec<i64>>,
    /// A vector with the other dimensions, or a scalar if there are none.
    result: OpResult,
}

impl MultiReductionOp {
    /// The dimensions that are not reduced.
    pub fn kept_dims(self, ir: &Ir) -> Vec<usize> {
        let mut is_kept = vec![true; vector_type(self.source(ir), ir).shape(ir).len()];
        // MLIR passes over a number that names no dimension.
        for dim in self.reduction_dims(ir) {
            if let Some(flag) = usize::try_from(dim).ok().and_then(|dim| is_kept.get_mut(dim)) {
                *flag = false;
            }
        }
        (0..is_kept.len()).filter(|&dim| is_kept[dim]).collect()
    }

    fn check(self, ir: &Ir) -> Checked {
        let source = vector_type(self.source(ir), ir);
        let (all, element) = (dimensions(source, ir), source.element_type(ir));
        let kept: Vec<_> = self.kept_dims(ir).into_iter().map(|dim| all[dim]).collect();
        let wanted = if kept.is_empty() { element } else { vector_of(ir, &kept, element).into() };
        check_type(ir, "a result with the dimensions that are not reduced", wanted, self.result(ir).ty(ir))
    }
}

pure_unless_masked!(MultiReductionOp);

impl Maskable for MultiReductionOp {
    fn mask_type(self, ir: &Ir) -> Option<VectorType> {
        Some(mask_for(self.source(ir), ir))
    }
}

/// Where each reduced dimension has the size 1, each element meets just the accumulator.
fn combine_single_elements(op: MultiReductionOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let (source, acc, kind, kept) = (op.source(ir), op.acc(ir), op.kind(ir), op.kept_dims(ir));
    let (all, ty) = (dimensions(vector_type(source, ir), ir), acc.ty(ir));
    let is_single = (0..all.len()).all(|dim| all[dim] == (1, false) || kept.binary_search(&dim).is_ok());
    NoMatch::unless(is_single, "it combines several elements")?;
    NoMatch::unless(MaskOp::around(ir, op).is_none(), "it is masked")?;
    NoMatch::unless(kind.has_op_for(ir, ty.element_or_self(ir)), "`arith` cannot combine such elements")?;
    let elements = if kept.is_empty() {
        extract(rewriter, source, &vec![Mixed::Static(0); all.len()])
    } else {
        rewriter.create(ShapeCastOp::build(source, ty)).result(rewriter)
    };
    let result = kind.combine(rewriter, acc, elements, None);
    rewriter.replace(op, [result]);
    Ok(())
}

/// The running combination along one dimension. An inclusive scan starts with the first element and, as in MLIR, ignores
/// the initial value. An exclusive one starts with the initial value, and leaves out the last element.
#[op(
    "vector.scan",
    traits(Pure, ContextFree),
    implements(Verify, ValueNames),
    format = "$kind `,` $source `,` $initial_value attr-dict `:` type($source) `,` type($initial_value)"
)]
pub struct ScanOp {
    /// How the elements are combined.
    kind: Property<CombiningKind>,
    /// The elements.
    source: Operand<VectorWithDimensions>,
    /// A vector with the other dimensions.
    initial_value: Operand<VectorType>,
    /// The dimension.
    reduction_dim: Property<i64>,
    /// Whether the combination at an index includes the element there.
    inclusive: Property<bool>,
    /// The combination at each index.
    #[same_type(source)]
    dest: OpResult<VectorWithDimensions>,
    /// The combination at the last index.
    #[same_type(initial_value)]
    accumulated_value: OpResult<VectorType>,
}

impl ScanOp {
    fn check(self, ir: &Ir) -> Checked {
        let (source, dim) = (vector_type(self.source(ir), ir), self.reduction_dim(ir));
        let (mut others, given) = (source.shape(ir).to_vec(), vector_type(self.initial_value(ir), ir).shape(ir));
        let rank = others.len() as i64;
        require!((0..rank).contains(&dim), "needs a `reduction_dim` that is at least 0 and below {rank}, not {dim}")?;
        others.remove(dim as usize);
        let what = "an initial value with the sizes of the other dimensions";
        require!(others == given, "needs {what}: {}, not {}", shown_numbers(&others), shown_numbers(given))?;
        self.kind(ir).check(ir, source.element_type(ir))
    }
}

verify_by_check!(MultiReductionOp, ScanOp);

impl ValueNames for ScanOp {
    fn suggest_names(self, ir: &Ir, hints: &mut NameHints) {
        hints.name(self.dest(ir), "dest");
        hints.name(self.accumulated_value(ir), "accumulated_value");
    }
}
