//! The arithmetic that `arith` lacks.

use stratir::OpKind;
use stratir::builtin::{FloatAttr, VectorType};
use stratir::prelude::*;

use super::lanes::{constant_lane, fold_lanes};
use super::masking::pure_unless_masked;
use super::patterns::reduce_single_element;
use super::{Maskable, mask_for, vector_type};
use crate::arith::{self, FastMathFlags};
use crate::memref::{Checked, require};

/// `lhs * rhs + acc` in each element, rounded once.
#[op(
    "vector.fma",
    traits(Pure, SameOperandsAndResultType, Elementwise),
    implements(Fold),
    format = "$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)"
)]
pub struct FmaOp {
    /// One factor.
    lhs: Operand<VectorOf<AnyFloat>>,
    /// The other.
    rhs: Operand<VectorOf<AnyFloat>>,
    /// What is added.
    acc: Operand<VectorOf<AnyFloat>>,
    /// The sum.
    result: OpResult<VectorOf<AnyFloat>>,
}

impl Fold for FmaOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        fold_lanes(ir, self.result(ir).ty(ir), |lane| {
            let float = |operand| Some(constant_lane(ir, operand, lane)?.cast::<FloatAttr>(ir)?.value(ir));
            Some(FloatAttr::new(ir, float(self.lhs(ir))?.fma(float(self.rhs(ir))?, float(self.acc(ir))?)).into())
        })
    }
}

/// How a reduction combines two values. Each is the `arith` op of its name.
#[enumeration(attribute = "vector.kind")]
pub enum CombiningKind {
    Add = 0,
    Mul = 1,
    Minui = 2,
    Minsi = 3,
    Minnumf = 4,
    Maxui = 5,
    Maxsi = 6,
    Maxnumf = 7,
    And = 8,
    Or = 9,
    Xor = 10,
    Minimumf = 11,
    Maximumf = 12,
}

/// Combines the elements of a vector of at most one dimension: in order, unless the flags have `reassoc`.
#[op(
    "vector.reduction",
    implements(Verify, Maskable, MemoryEffects, Speculation),
    patterns(reduce_single_element),
    format = "$kind `,` $vector (`,` $acc^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($vector) `into` type($result)"
)]
pub struct ReductionOp {
    /// How they are combined.
    kind: Property<CombiningKind>,
    /// The elements.
    vector: Operand<VectorType>,
    /// A value that comes before them.
    #[same_type(result)]
    acc: Option<Operand>,
    /// What may be assumed of floats.
    #[default(FastMathFlags::NONE)]
    fastmath: Property<FastMathFlags>,
    /// The combination.
    result: OpResult,
}

impl CombiningKind {
    /// Checks that it applies to scalars of this type.
    pub(crate) fn check(self, context: &Context, ty: Type) -> Checked {
        let suits = match self {
            Self::Add | Self::Mul => ty.scalar_width(context).is_some(),
            Self::Minnumf | Self::Maxnumf | Self::Minimumf | Self::Maximumf => ty.float_format(context).is_some(),
            _ => ty.int_width(context).is_some(),
        };
        require!(suits, "cannot combine {} by `{}`", ty.display(context), self.keyword())
    }

    /// Whether an op of `arith` combines scalars of this type in this way.
    pub(crate) fn has_op_for(self, context: &Context, ty: Type) -> bool {
        let is_signless = Either::<Either<SignlessInteger, Index>, AnyFloat>::accepts(ty, context);
        is_signless && self.check(context, ty).is_ok()
    }

    /// Creates the `arith` op that combines two scalars or vectors. `flags` are its fast-math flags.
    pub(crate) fn combine(
        self,
        rewriter: &mut Rewriter<'_>,
        lhs: Value,
        rhs: Value,
        flags: Option<Attribute>,
    ) -> Value {
        let is_float = Like::<AnyFloat>::accepts(lhs.ty(rewriter), rewriter);
        let kind = match self {
            CombiningKind::Add if is_float => OpKind::of::<arith::AddFOp>(),
            CombiningKind::Mul if is_float => OpKind::of::<arith::MulFOp>(),
            CombiningKind::Add => OpKind::of::<arith::AddIOp>(),
            CombiningKind::Mul => OpKind::of::<arith::MulIOp>(),
            CombiningKind::And => OpKind::of::<arith::AndIOp>(),
            CombiningKind::Or => OpKind::of::<arith::OrIOp>(),
            CombiningKind::Xor => OpKind::of::<arith::XOrIOp>(),
            CombiningKind::Minui => OpKind::of::<arith::MinUIOp>(),
            CombiningKind::Minsi => OpKind::of::<arith::MinSIOp>(),
            CombiningKind::Maxui => OpKind::of::<arith::MaxUIOp>(),
            CombiningKind::Maxsi => OpKind::of::<arith::MaxSIOp>(),
            CombiningKind::Minnumf => OpKind::of::<arith::MinNumFOp>(),
            CombiningKind::Maxnumf => OpKind::of::<arith::MaxNumFOp>(),
            CombiningKind::Minimumf => OpKind::of::<arith::MinimumFOp>(),
            CombiningKind::Maximumf => OpKind::of::<arith::MaximumFOp>(),
        };
        let mut state = OpState::new(rewriter, kind).operands([lhs, rhs]).result_types([lhs.ty(rewriter)]);
        if let Some(flags) = flags.filter(|_| is_float) {
            state = state.attribute(rewriter, "fastmath", flags);
        }
        rewriter.create(state).result_at(rewriter, 0)
    }
}

impl Verify for ReductionOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let (vector, ty, kind) = (vector_type(self.vector(ir), ir), self.result(ir).ty(ir), self.kind(ir));
        if ty != vector.element_type(ir) {
            let types = format_args!("{}, not {}", vector.element_type(ir).display(ir), ty.display(ir));
            Err(self.error(ir, format_args!("must give a value of its vector's element type: {types}")))
        } else if vector.shape(ir).len() > 1 {
            Err(self.error(ir, format_args!("needs a vector of at most one dimension, not {}", vector.display(ir))))
        } else {
            kind.check(ir, ty).map_err(|problem| self.error(ir, problem))
        }
    }
}

impl Maskable for ReductionOp {
    fn mask_type(self, ir: &Ir) -> Option<VectorType> {
        Some(mask_for(self.vector(ir), ir))
    }
}

pure_unless_masked!(ReductionOp);
