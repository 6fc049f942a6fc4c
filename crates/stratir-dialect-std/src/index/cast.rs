//! Conversions between indices and integers.

use stratir::builtin::IntegerAttr;
use stratir::num::{Cast, Int, Scalar, ScalarType};
use stratir::prelude::*;

use super::narrow_widths;

macro_rules! cast_ops {
    ($($(#[$doc:meta])* $op:ident $name:tt $cast:expr;)*) => {$(
        $(#[$doc])*
        #[op($name, traits(Pure), implements(Verify, Fold), format = "$input attr-dict `:` type($input) `to` type($output)")]
        pub struct $op {
            /// An index or an integer.
            input: Operand<Either<AnyInteger, Index>>,
            /// The other of the two.
            output: OpResult<Either<AnyInteger, Index>>,
        }

        impl Verify for $op {
            fn verify_op(self, ir: &Ir) -> Result<()> {
                let (from, to) = (self.input(ir).ty(ir), self.output(ir).ty(ir));
                if Index::accepts(from, ir) == Index::accepts(to, ir) {
                    let (from, to) = (from.display(ir), to.display(ir));
                    let expected = "must cast an index to an integer, or an integer to an index";
                    return Err(self.error(ir, format_args!("{expected}, not {from} to {to}")));
                }
                Ok(())
            }
        }

        impl Fold for $op {
            fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
                fold(ir, self.into(), $cast)
            }
        }
    )*};
}

cast_ops! {
    /// Truncates, or extends with the sign.
    CastSOp "index.casts" Cast::Signed;
    /// Truncates, or extends with zeros.
    CastUOp "index.castu" Cast::Unsigned;
}

fn fold(ir: &FoldContext<'_>, op: Op, cast: Cast) -> Option<Folded> {
    let (input, ty) = (op.operand(ir, 0), op.result_at(ir, 0).ty(ir));
    let (value, width) = (ir.int(input)?, ty.int_width(ir)?);
    let resize =
        |value: Int| cast.compute(&Scalar::Int(value), ScalarType::Int(width)).ok().map(|result| result.bits());
    let result = resize(value.clone())?;
    let agrees = |narrow| resize(value.trunc(narrow)).as_ref() == Some(&result);
    let is_portable = Index::accepts(ty, ir) || narrow_widths(ir, op).into_iter().all(agrees);
    Folded::to(is_portable.then(|| IntegerAttr::new(ir, ty, result))?)
}
