//! Reading, replacing and rearranging the elements of vectors.

use stratir::builtin::VectorType;
use stratir::prelude::*;

use super::constants::int_constant;
use crate::llvm::{LlvmPrimitive, LlvmType, LlvmVector};

/// One element of a vector. It is poison if there is none at that position.
#[op(
    "llvm.extractelement",
    traits(Pure),
    implements(Fold),
    format = "$vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)"
)]
pub struct ExtractElementOp {
    vector: Operand<LlvmVector>,
    /// The element's index, which is unsigned.
    position: Operand<SignlessInteger>,
    #[type_from(vector, element_of)]
    result: OpResult<LlvmType>,
}

impl Fold for ExtractElementOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let insert = self.vector(ir).defined_by::<InsertElementOp>(ir)?;
        let (read, written) = (self.position(ir), insert.position(ir));
        let index = |position| int_constant(ir, position)?.to_u64();
        (read == written || index(read)? == index(written)?).then(|| Folded::to(insert.value(ir)))?
    }
}

/// A copy of a vector, with one element replaced. It is poison if there is none at that position.
#[op(
    "llvm.insertelement",
    traits(Pure),
    format = "$value `,` $vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)"
)]
pub struct InsertElementOp {
    vector: Operand<LlvmVector>,
    #[type_from(vector, element_of)]
    value: Operand<LlvmPrimitive>,
    /// The element's index, which is unsigned.
    position: Operand<SignlessInteger>,
    #[same_type(vector)]
    result: OpResult<LlvmVector>,
}

fn element_of(ty: Type, context: &Context) -> Option<Type> {
    Some(ty.cast::<VectorType>(context)?.element_type(context))
}

/// A vector of elements that are picked from two others.
#[op(
    "llvm.shufflevector",
    traits(Pure, SameTypeOperands),
    implements(Verify, Fold),
    format = "$first `,` $second $mask attr-dict `:` type($first)
              custom<ShuffledType>(ref(type($first)), type($result), ref($mask))"
)]
pub struct ShuffleVectorOp {
    first: Operand<LlvmVector>,
    second: Operand<LlvmVector>,
    /// For each element of the result, an index into `first` followed by `second`, or -1 for poison.
    mask: Property<Vec<i32>>,
    result: OpResult<LlvmVector>,
}

fn parse_shuffled_type(parser: &mut OpParser<'_, '_>, ty: Type, mask: Option<Vec<i32>>) -> Result<Type> {
    let (context, length) = (parser.context(), mask.unwrap_or_default().len() as i64);
    let vector = ty
        .cast::<VectorType>(context)
        .ok_or_else(|| parser.op_error(format_args!("needs vectors, but has {}", ty.display(context))))?;
    let shuffled = VectorType::try_new(context, [length], [vector.is_scalable(context)], vector.element_type(context));
    shuffled.map(Type::from).map_err(|problem| parser.op_error(problem))
}

fn print_shuffled_type(_: &mut OpPrinter<'_>, _: Type, _: Type, _: Vec<i32>) {}

impl ShuffleVectorOp {
    fn is_scalable(self, ir: &Ir) -> bool {
        self.first(ir).ty(ir).cast::<VectorType>(ir).is_some_and(|vector| vector.is_scalable(ir))
    }
}

impl Verify for ShuffleVectorOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        if self.is_scalable(ir) && self.mask(ir).iter().any(|&index| index != 0) {
            return Err(self.error(ir, "can pick only element 0 of a scalable vector"));
        }
        Ok(())
    }
}

impl Fold for ShuffleVectorOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let ty = self.result(ir).ty(ir);
        if self.first(ir).ty(ir) != ty || self.is_scalable(ir) {
            return None;
        }
        let (mask, length) = (self.mask(ir), i32::try_from(ty.element_count(ir)?).ok()?);
        let (source, start) = if mask.first() == Some(&0) { (self.first(ir), 0) } else { (self.second(ir), length) };
        mask.into_iter().eq(start..start.checked_add(length)?).then(|| Folded::to(source))?
    }
}
