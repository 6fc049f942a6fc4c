//! Rewriting the larger ops of `vector` as steps on single rows or elements.
//!
//! Each op is a [sweep](sweep) over a box of positions, which is unrolled if it is small and a nest of loops if not. So
//! the code for an op never grows faster than its vectors do.

mod casts;
mod combining;
mod guard;
mod printing;
mod products;
mod scan;
mod sweep;
mod transfers;
mod unmask;

use stratir::builtin::VectorType;
use stratir::convert::Mode;
use stratir::pass::PassContext;
use stratir::prelude::*;

use self::sweep::Expander;
use crate::convert::emit::kinds;
use crate::convert::rows::{MOST_DIMENSIONS, count};
use crate::vector::{self, MaskOp};

/// The most elements in a vector of an op that is expanded, since it may be put on the stack.
const MOST_ELEMENTS: i64 = 1 << 20;

/// Ops that are expanded together.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Family {
    /// Transfers and gathers in a `vector.mask`, which can take the mask as an operand.
    MaskedAccesses,
    Transfers,
    Prints,
    MultiReductions,
    /// All else that the conversion has no rule for, or a costly one.
    Others,
}

/// The dimension of a `vector.multi_reduction` along which its rows run.
#[derive(Clone, Copy, Debug, Default)]
pub(super) enum ReductionLanes {
    #[default]
    Last,
    Kept,
    Reduced,
}

/// What is expanded, and how.
#[derive(Clone, Copy)]
pub(super) struct Expansion {
    pub(super) families: &'static [Family],
    pub(super) reduction_lanes: ReductionLanes,
    /// Whether to do without `scf` wherever that is possible.
    pub(super) unrolls_all: bool,
    /// Whether an op that cannot be expanded is an error.
    pub(super) is_strict: bool,
}

/// Expands all that the conversion to `llvm` cannot take. Unless `scf` is lowered with it, its pass may have run already.
pub(in crate::convert) fn for_llvm(rewriter: &mut Rewriter<'_>, root: Op, lowers_scf: bool, mode: Mode) -> Result<()> {
    const ALL: &[Family] =
        &[Family::MaskedAccesses, Family::Transfers, Family::Prints, Family::MultiReductions, Family::Others];
    Expansion { unrolls_all: !lowers_scf, is_strict: matches!(mode, Mode::Full), ..Expansion::of(ALL) }
        .run(rewriter, root)
}

/// The values that replace an op's results.
type Expanded = Result<Vec<Value>, NoMatch>;

impl Expansion {
    pub(super) fn of(families: &'static [Family]) -> Self {
        Self { families, reduction_lanes: ReductionLanes::Last, unrolls_all: false, is_strict: false }
    }

    pub(super) fn run_in_pass(self, context: &mut PassContext<'_>) -> Result<()> {
        let root = context.op();
        self.run(context, root)
    }

    pub(super) fn run(self, rewriter: &mut Rewriter<'_>, root: Op) -> Result<()> {
        let ir: &Ir = rewriter;
        let memory = kinds![vector::TransferReadOp, vector::TransferWriteOp, vector::TypeCastOp, vector::PrintOp];
        let sums = kinds![vector::ContractOp, vector::OuterProductOp, vector::MultiReductionOp, vector::ScanOp];
        let kinds = [&memory[..], &sums, &kinds![MaskOp, vector::TransposeOp]].concat();
        let is_wanted = |&op: &Op| kinds.contains(&op.kind(ir)) && op != root && MaskOp::around(ir, op).is_none();
        let (casts, ops): (Vec<_>, Vec<_>) =
            root.walk(ir).filter(is_wanted).partition(|op| op.is::<vector::TypeCastOp>(ir));
        if let Some(first) = ops.first().filter(|_| ir.dialect("scf").is_none()) {
            return Err(first.error(ir, "cannot be lowered unless the dialect `scf` is registered"));
        }
        let mut expander = Expander::new(self.unrolls_all);
        for op in ops {
            let (op, outcome) = match self.unmask(rewriter, op) {
                Ok(Some(rest)) => (rest, self.expand(rewriter, &mut expander, rest)),
                Ok(None) => continue,
                Err(refusal) => (op, Err(refusal)),
            };
            if let Some(refusal) = outcome.err().filter(|_| self.is_strict) {
                return Err(op.error(rewriter, format_args!("cannot be lowered: {}", refusal.reason())));
            }
        }
        // Transfers on a cast have become loads and stores by now.
        for cast in casts.into_iter().filter(|_| self.has(Family::Others)) {
            casts::look_through(rewriter, cast.expect_cast(rewriter));
        }
        Ok(())
    }

    fn has(self, family: Family) -> bool {
        self.families.contains(&family)
    }

    fn family_of(ir: &Ir, op: Op) -> Family {
        if op.is::<vector::TransferReadOp>(ir) || op.is::<vector::TransferWriteOp>(ir) {
            Family::Transfers
        } else if op.is::<vector::PrintOp>(ir) {
            Family::Prints
        } else if op.is::<vector::MultiReductionOp>(ir) {
            Family::MultiReductions
        } else {
            Family::Others
        }
    }

    /// Removes a `vector.mask` that is empty, or whose op can take the mask. Gives what is left to expand.
    fn unmask(self, rw: &mut Rewriter<'_>, op: Op) -> Result<Option<Op>, NoMatch> {
        vector::refuse_cycle(rw, op)?;
        let Some(masking) = op.cast::<MaskOp>(rw) else { return Ok(Some(op)) };
        let Some(inner) = masking.masked_op(rw) else {
            masking.unwrap(rw);
            return Ok(None);
        };
        let (family, is_gather) = (Self::family_of(rw, inner), inner.is::<vector::GatherOp>(rw));
        if !(family == Family::Transfers || is_gather) || !(self.has(Family::MaskedAccesses) || self.has(family)) {
            return Ok(Some(op));
        }
        unmask::move_mask_into(rw, masking, inner)?;
        Ok((!is_gather).then_some(inner))
    }

    /// Expands an op, or the one that it masks. It changes nothing before it refuses.
    fn expand(self, rw: &mut Rewriter<'_>, expander: &mut Expander, outer: Op) -> Rewrite {
        let masking = outer.cast::<MaskOp>(rw);
        let op = masking.and_then(|masking| masking.masked_op(rw)).unwrap_or(outer);
        let mask = masking.map(|masking| masking.mask(rw));
        if !self.has(Self::family_of(rw, op)) || !needs_expansion(rw, op, expander) {
            return Ok(());
        }
        check_sizes(rw, op)?;
        expander.start(rw, outer);
        let masks: Vec<_> = outer.operands(rw).filter_map(|operand| guard::maker_of_box(rw, operand)).collect();
        let results = self.results_of(rw.before(outer), expander, op, mask)?;
        rw.replace(outer, results);
        // A mask that was used only for its bounds may be far larger than the other vectors.
        for maker in masks {
            if maker.is_live(rw) && maker.result_at(rw, 0).users(rw).next().is_none() {
                rw.erase(maker);
            }
        }
        Ok(())
    }

    fn results_of(self, rw: &mut Rewriter<'_>, expander: &mut Expander, op: Op, mask: Option<Value>) -> Expanded {
        if let Some(read) = op.cast(rw) {
            transfers::read(rw, expander, read)
        } else if let Some(write) = op.cast(rw) {
            transfers::write(rw, expander, write)
        } else if let Some(print) = op.cast(rw) {
            printing::print(rw, expander, print)
        } else if let Some(contraction) = op.cast(rw) {
            products::contract(rw, expander, contraction, mask)
        } else if let Some(product) = op.cast(rw) {
            products::outer_product(rw, expander, product, mask)
        } else if let Some(reduction) = op.cast(rw) {
            products::multi_reduction(rw, expander, reduction, mask, self.reduction_lanes)
        } else if let (Some(reduction), Some(mask)) = (op.cast(rw), mask) {
            combining::masked_reduction(rw, reduction, mask)
        } else if let Some(scan) = op.cast(rw) {
            scan::scan(rw, expander, scan)
        } else {
            let transpose = op.cast::<vector::TransposeOp>(rw).ok_or("it masks an op of another dialect")?;
            let permutation: Vec<_> = transpose.permutation(rw).into_iter().map(|dim| dim as usize).collect();
            Ok(vec![expander.transpose(rw, transpose.vector(rw), &permutation)])
        }
    }
}

/// Whether the conversion has no good rule for an op.
fn needs_expansion(ir: &Ir, op: Op, expander: &Expander) -> bool {
    if let Some(print) = op.cast::<vector::PrintOp>(ir) {
        print.source(ir).is_some_and(|source| source.ty(ir).is::<VectorType>(ir))
    } else if let Some(transpose) = op.cast::<vector::TransposeOp>(ir) {
        let permutation: Vec<_> = transpose.permutation(ir).into_iter().map(|dim| dim as usize).collect();
        expander.transposes_in_loops(vector::vector_type(transpose.vector(ir), ir).shape(ir), &permutation)
    } else {
        true
    }
}

fn check_sizes(ir: &Ir, op: Op) -> Rewrite {
    for vector in op.operands(ir).types().chain(op.results(ir).types()).filter_map(|ty| ty.cast::<VectorType>(ir)) {
        NoMatch::unless(!vector.is_scalable(ir), "its vector is scalable")?;
        NoMatch::unless(vector.shape(ir).len() <= MOST_DIMENSIONS, "its vector has more than 64 dimensions")?;
        let is_small = count(vector.shape(ir)).is_some_and(|count| count <= MOST_ELEMENTS);
        NoMatch::unless(is_small, "its vector has more than 1048576 elements")?;
    }
    Ok(())
}

/// Creates an op, and gives its first result.
fn value(rw: &mut Rewriter<'_>, builder: impl Build<Op: Into<Op>>) -> Value {
    let op: Op = rw.create(builder).into();
    op.result_at(rw, 0)
}

/// The vector of this shape that repeats a scalar or a vector.
fn broadcast(rw: &mut Rewriter<'_>, source: Value, shape: &[i64]) -> Value {
    let ty = VectorType::fixed(rw, shape, source.ty(rw).element_or_self(rw));
    if source.ty(rw) == ty.into() { source } else { value(rw, vector::BroadcastOp::build(source, ty)) }
}

fn shape_of(ir: &Ir, value: Value) -> Vec<i64> {
    value.ty(ir).ranked_shape(ir).unwrap_or_default().to_vec()
}

/// The permutation that undoes this one.
fn inverse(permutation: &[usize]) -> Vec<usize> {
    let mut inverse = vec![0; permutation.len()];
    for (new, &old) in permutation.iter().enumerate() {
        inverse[old] = new;
    }
    inverse
}
