//! Reading and replacing the parts of struct and array values.

use stratir::builtin::{ArrayAttr, DenseElementsAttr, DenseResourceElementsAttr, RankedTensorType};
use stratir::prelude::*;

use crate::llvm::{ArrayType, LlvmAggregate, LlvmPrimitive, LlvmType, PoisonAttr, StructType, UndefAttr, ZeroAttr};

/// How many insertions a fold looks through. In unreachable code they can form a cycle.
const MAX_INSERTIONS: usize = 256;

/// One part of a struct or array.
#[op(
    "llvm.extractvalue",
    traits(Pure, ContextFree),
    implements(Verify, Fold),
    format = "$container `` $position attr-dict `:` type($container)
              custom<PartType>(type($result), ref(type($container)), ref($position))"
)]
pub struct ExtractValueOp {
    container: Operand<LlvmAggregate>,
    /// The index at each level, from the outermost.
    position: Property<Vec<i64>>,
    result: OpResult<LlvmType>,
}

/// A copy of a struct or array, with one part replaced.
#[op(
    "llvm.insertvalue",
    traits(Pure, ContextFree),
    implements(Verify),
    format = "$value `,` $container `` $position attr-dict `:` type($container)
              custom<PartType>(type($value), ref(type($container)), ref($position))"
)]
pub struct InsertValueOp {
    container: Operand<LlvmAggregate>,
    value: Operand<LlvmPrimitive>,
    /// The index at each level, from the outermost.
    position: Property<Vec<i64>>,
    #[same_type(container)]
    result: OpResult<LlvmAggregate>,
}

fn part_type(context: &Context, container: Type, position: &[i64]) -> Result<Type, String> {
    position.iter().try_fold(container, |ty, &index| {
        let part = u64::try_from(index).ok().and_then(|index| match ty.cast::<ArrayType>(context) {
            Some(array) => (index < array.length(context)).then(|| array.element_type(context)),
            None => ty.cast::<StructType>(context)?.fields(context).get(usize::try_from(index).ok()?).copied(),
        });
        part.ok_or_else(|| format!("names a part {index} of {}, which has no such part", ty.display(context)))
    })
}

fn parse_part_type(parser: &mut OpParser<'_, '_>, container: Type, position: Option<Vec<i64>>) -> Result<Type> {
    part_type(parser.context(), container, &position.unwrap_or_default())
        .map_err(|problem| parser.error(format_args!("the position {problem}")))
}

fn print_part_type(_: &mut OpPrinter<'_>, _: Type, _: Type, _: Vec<i64>) {}

fn check_part(op: Op, ir: &Ir, position: &[i64], part: Value) -> Result<()> {
    let wanted = part_type(ir, op.operand(ir, 0).ty(ir), position).map_err(|problem| op.error(ir, problem))?;
    if wanted != part.ty(ir) {
        let (wanted, given) = (wanted.display(ir), part.ty(ir).display(ir));
        return Err(op.error(ir, format_args!("names a part of type {wanted}, but has {given} for it")));
    }
    Ok(())
}

impl Verify for ExtractValueOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        check_part(self.into(), ir, &self.position(ir), self.result(ir))
    }
}

impl Verify for InsertValueOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        check_part(self.into(), ir, &self.position(ir), self.value(ir))
    }
}

/// The part at `position` of a constant of type `ty`.
fn constant_part(ir: &Ir, mut constant: Attribute, mut ty: Type, position: &[i64]) -> Option<Attribute> {
    for (depth, &index) in position.iter().enumerate() {
        if constant.is::<ZeroAttr>(ir) || constant.is::<UndefAttr>(ir) || constant.is::<PoisonAttr>(ir) {
            break;
        }
        if constant.is::<DenseElementsAttr>(ir) || constant.is::<DenseResourceElementsAttr>(ir) {
            return dense_part(ir, constant, ty, &position[depth..]);
        }
        constant = *constant.cast::<ArrayAttr>(ir)?.items(ir).get(usize::try_from(index).ok()?)?;
        ty = part_type(ir, ty, &[index]).ok()?;
    }
    Some(constant)
}

/// The elements of `dense`, which may be in a resource, fill the nested arrays of `ty` in row-major order.
fn dense_part(ir: &Ir, dense: Attribute, mut ty: Type, position: &[i64]) -> Option<Attribute> {
    let (mut offset, mut count) = (0u64, 1u64);
    for &index in position {
        let array = ty.cast::<ArrayType>(ir)?;
        count = count.checked_mul(array.length(ir))?;
        offset = offset * array.length(ir) + u64::try_from(index).ok()?;
        ty = array.element_type(ir);
    }
    let shaped = dense.ty(ir)?;
    if shaped.shaped_element(ir) != Some(ty) || shaped.element_count(ir) != Some(count) {
        return None;
    }
    let Some(resource) = dense.cast::<DenseResourceElementsAttr>(ir) else {
        return dense.cast::<DenseElementsAttr>(ir)?.element(ir, offset);
    };
    // Only the one element is copied, since the resource may be huge.
    let blob = resource.checked_blob(ir).ok()?;
    let size = blob.bytes().len() / count as usize;
    let bytes = blob.bytes()[offset as usize * size..][..size].to_vec();
    DenseElementsAttr::from_bytes(ir, RankedTensorType::new(ir, [1], ty, None), bytes).ok()?.element(ir, 0)
}

impl Fold for ExtractValueOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (original, mut position) = (self.container(ir), self.position(ir));
        if let Some(constant) = ir.constant(original) {
            return Folded::to(constant_part(ir, constant, original.ty(ir), &position)?);
        }
        let mut container = original;
        if let Some(inner) = container.defined_by::<Self>(ir) {
            position.splice(..0, inner.position(ir));
            container = inner.container(ir);
        }
        for _ in 0..MAX_INSERTIONS {
            if position.is_empty() {
                return Folded::to(container);
            }
            match container.defined_by::<InsertValueOp>(ir).map(|insert| (insert, insert.position(ir))) {
                Some((insert, replaced)) if position.starts_with(&replaced) => {
                    position.drain(..replaced.len());
                    container = insert.value(ir);
                }
                Some((insert, replaced)) if !replaced.starts_with(&position) => container = insert.container(ir),
                _ if container == original => return None,
                _ => {
                    return Folded::in_place(move |rewriter| {
                        self.set_container(rewriter, container);
                        self.set_position(rewriter, position);
                    });
                }
            }
        }
        None
    }
}
