//! Each element of one vector times each of another.

use stratir::builtin::VectorType;
use stratir::prelude::*;

use super::masking::pure_unless_masked;
use super::{CombiningKind, Maskable, Row, VectorWithDimensions, dimensions, mask_for, vector_of, verify_by_check};
use crate::memref::{Checked, check_type, require, shown};

/// The product of each element of `lhs` with each of `rhs`, combined with an accumulator if there is one. A product of
/// floats is added without being rounded.
#[op(
    "vector.outerproduct",
    traits(ContextFree),
    implements(Verify, Maskable, MemoryEffects, Speculation),
    format = custom
)]
pub struct OuterProductOp {
    /// A factor for each index of the first dimension.
    lhs: Operand<Row>,
    /// A factor for each index of the second dimension, or a scalar for a result with one dimension.
    rhs: Operand,
    /// What the products are combined with.
    acc: Option<Operand<VectorWithDimensions>>,
    /// How they are combined.
    #[default(CombiningKind::Add)]
    kind: Property<CombiningKind>,
    /// The products.
    result: OpResult<VectorWithDimensions>,
}

fn product_type(context: &Context, lhs: Type, rhs: Type) -> Result<VectorType, String> {
    let element = lhs.element_or_self(context);
    require!(Row::accepts(lhs, context), "needs a first factor with one dimension, not {}", shown(context, lhs))?;
    let mut both = dimensions(lhs.expect_cast(context), context);
    if let Some(vector) = rhs.cast::<VectorType>(context) {
        require!(Row::accepts(rhs, context), "needs a second factor with one dimension, not {}", shown(context, rhs))?;
        both.extend(dimensions(vector, context));
    }
    Ok(vector_of(context, &both, element))
}

impl OuterProductOp {
    fn check(self, ir: &Ir) -> Checked {
        let (rhs, result) = (self.rhs(ir).ty(ir), self.result(ir).ty(ir));
        let wanted = product_type(ir, self.lhs(ir).ty(ir), rhs)?;
        let element = wanted.element_type(ir);
        check_type(ir, "factors of one element type", element, rhs.element_or_self(ir))?;
        require!(wanted.scalable(ir) != [true, false], "needs its second factor to be scalable if its first is")?;
        if result.element_or_self(ir) != element || result.ranked_shape(ir) != Some(wanted.shape(ir)) {
            check_type(ir, "a result with the dimensions of both factors", wanted, result)?;
        }
        if let Some(acc) = self.acc(ir) {
            check_type(ir, "an accumulator of its result's type", result, acc.ty(ir))?;
        }
        self.kind(ir).check(ir, element)
    }
}

verify_by_check!(OuterProductOp);
pure_unless_masked!(OuterProductOp);

impl Maskable for OuterProductOp {
    fn mask_type(self, ir: &Ir) -> Option<VectorType> {
        Some(mask_for(self.result(ir), ir))
    }
}

impl OpSyntax for OuterProductOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let names = parser.operands()?;
        parser.attribute_dictionary()?;
        parser.expect(":")?;
        let lhs = parser.ty()?;
        parser.expect(",")?;
        let rhs = parser.ty()?;
        if !(2..=3).contains(&names.len()) {
            return Err(parser.op_error(format_args!("needs 2 or 3 operands, not {}", names.len())));
        }
        let result = product_type(parser.context(), lhs, rhs).map_err(|problem| parser.op_error(problem))?;
        let operands = parser.resolve_all(&names, &[lhs, rhs, result.into()][..names.len()])?;
        parser.build(Self::build(operands[0], operands[1], result).acc(operands.get(2).copied()))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        printer.list(" ", "", self.operands(ir), OpPrinter::value);
        // Without an accumulator MLIR writes no attributes, not even a user's.
        if self.acc(ir).is_some() {
            printer.attribute_dictionary_with_defaults(self, &[]);
        }
        printer.write(" : ");
        printer.types([self.lhs(ir).ty(ir), self.rhs(ir).ty(ir)]);
    }
}
