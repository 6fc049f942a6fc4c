//! Making vectors, and taking them apart.

use stratir::builtin::{IndexType, IntegerAttr, VectorType};
use stratir::prelude::*;
use stratir::type_constraint;

use super::lanes::{find_lane, fold_lanes, fold_motion, fold_splat, lane_at, short_length};
use super::patterns::{broadcast_before_shape_cast, broadcast_equal_elements, broadcast_instead_of_shuffle};
use super::{ExtractOp, FixedVector, POISON_INDEX, check_same_element, vector_type};
use crate::memref::{check_count, check_type};

/// The most results that a `vector.to_elements` can have. A short text could otherwise ask for any amount of memory.
const MOST_RESULTS: u64 = 1 << 20;

/// A vector of these elements.
#[op("vector.from_elements", traits(Pure), implements(Verify, Fold), patterns(broadcast_equal_elements), format = custom)]
pub struct FromElementsOp {
    /// Each element.
    elements: Vec<Operand>,
    /// The vector.
    result: OpResult<FixedVector>,
}

impl Verify for FromElementsOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let (ty, elements) = (self.result(ir).ty(ir), self.elements(ir));
        let count = ty.element_count(ir).and_then(|count| count.try_into().ok()).unwrap_or(usize::MAX);
        let has_type = |given| check_type(ir, "each operand to have the element type", ty.element_or_self(ir), given);
        check_count("an operand for each element", count, elements.len())
            .and_then(|()| elements.types().try_for_each(has_type))
            .map_err(|problem| self.error(ir, problem))
    }
}

impl OpSyntax for FromElementsOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let names = if parser.at("%") { parser.operands()? } else { Vec::new() };
        parser.attribute_dictionary()?;
        parser.expect(":")?;
        let ty = parser.type_as::<VectorType>()?;
        let elements = parser.resolve_all(&names, &vec![ty.element_type(parser.context()); names.len()])?;
        parser.build(Self::build(elements, ty))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        printer.list(" ", "", self.elements(ir), OpPrinter::value);
        printer.attribute_dictionary(self, &[]);
        printer.write(" : ");
        printer.ty(self.result(ir).ty(ir));
    }
}

/// The vector that `element` was read from, and which of its elements it is.
fn read_from(element: Value, ir: &Ir) -> Option<(Value, u64)> {
    if let Some(split) = element.defined_by::<ToElementsOp>(ir) {
        return Some((split.source(ir), element.index(ir) as u64));
    }
    let extract = element.defined_by::<ExtractOp>(ir)?;
    let source = extract.source(ir);
    Some((source, lane_at(vector_type(source, ir), ir, &extract.static_position(ir))?))
}

impl Fold for FromElementsOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (ty, elements) = (self.result(ir).ty(ir), self.elements(ir));
        if let Some((source, _)) = read_from(elements.get(0)?, ir).filter(|(source, _)| source.ty(ir) == ty)
            && (0..).zip(elements.clone()).all(|(lane, element)| read_from(element, ir) == Some((source, lane)))
        {
            return Folded::to(source);
        }
        fold_lanes(ir, ty, |lane| ir.constant(elements.get(lane as usize)?))
    }
}

/// Each element of a vector.
#[op(
    "vector.to_elements",
    traits(Pure),
    implements(InferResultTypes, Fold),
    format = "$source attr-dict `:` type($source)"
)]
pub struct ToElementsOp {
    /// The vector.
    source: Operand<VectorType>,
    /// Its elements.
    elements: Vec<OpResult>,
}

fn vector_operand(context: &Context, input: &InferenceInput<'_>, index: usize) -> Result<VectorType, String> {
    let ty = input.operand_types().get(index).and_then(|ty| ty.cast(context));
    ty.ok_or_else(|| format!("needs operand #{index} to be a vector"))
}

impl InferResultTypes for ToElementsOp {
    fn infer_result_types(context: &Context, input: &InferenceInput<'_>) -> Result<Vec<Type>, String> {
        let source = vector_operand(context, input, 0)?;
        let count = source.shape(context).iter().try_fold(1u64, |count, &size| count.checked_mul(size as u64));
        let count = count.filter(|&count| count <= MOST_RESULTS);
        let count = count.ok_or_else(|| format!("can give at most {MOST_RESULTS} elements"))?;
        Ok(vec![source.element_type(context); count as usize])
    }
}

impl Fold for ToElementsOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let source = self.source(ir);
        let lanes = (0..short_length(source.ty(ir), ir)?).map(|lane| find_lane(ir, source, lane));
        Folded::to_all(lanes.collect::<Option<Vec<_>>>()?)
    }
}

/// Repeats a scalar or a vector along new leading dimensions, and along its own dimensions of size 1.
#[op(
    "vector.broadcast",
    traits(Pure),
    implements(Verify, Fold),
    patterns(broadcast_before_shape_cast),
    format = "$source attr-dict `:` type($source) `to` type($result)"
)]
pub struct BroadcastOp {
    /// What is repeated.
    source: Operand,
    /// The vector.
    result: OpResult<VectorType>,
}

/// The size of each dimension and whether it is scalable, last first.
fn trailing_dimensions(vector: VectorType, context: &Context) -> impl ExactSizeIterator<Item = (i64, bool)> {
    vector.shape(context).iter().copied().zip(vector.scalable(context).iter().copied()).rev()
}

pub(super) fn can_stretch(source: Type, result: VectorType, context: &Context) -> bool {
    source.cast::<VectorType>(context).map_or(source == result.element_type(context), |source| {
        let (from, to) = (trailing_dimensions(source, context), trailing_dimensions(result, context));
        from.len() <= to.len() && from.zip(to).all(|(from, to)| from == to || from == (1, false))
    })
}

impl Verify for BroadcastOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        check_same_element(self, ir, self.source(ir), self.result(ir))?;
        let (source, result) = (self.source(ir).ty(ir), vector_type(self.result(ir), ir));
        if can_stretch(source, result, ir) {
            return Ok(());
        }
        Err(self.error(ir, format_args!("cannot stretch {} to {}", source.display(ir), result.display(ir))))
    }
}

impl Fold for BroadcastOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (source, ty) = (self.source(ir), self.result(ir).ty(ir));
        if source.ty(ir) == ty {
            return Folded::to(source);
        }
        fold_splat(ir, source, ty).or_else(|| {
            let inner = source.defined_by::<Self>(ir)?.source(ir);
            // In a graph region or an unreachable block, broadcasts can form a cycle.
            inner.defined_by::<Self>(ir).is_none().then_some(())?;
            Folded::in_place(move |rewriter| rewriter.set_operand(self, 0, inner))
        })
    }
}

/// Picks from two vectors along their first dimension.
#[op(
    "vector.shuffle",
    traits(Pure),
    implements(InferResultTypes, Verify, Fold),
    patterns(broadcast_instead_of_shuffle),
    format = "$first `,` $second $mask attr-dict `:` type($first) `,` type($second)"
)]
pub struct ShuffleOp {
    /// What the first indices pick from.
    first: Operand<FixedVector>,
    /// What the indices after those pick from.
    second: Operand<FixedVector>,
    /// For each part of the result, an index into `first` followed by `second`, or [`POISON_INDEX`].
    mask: Property<Vec<i64>>,
    /// What was picked.
    result: OpResult<VectorType>,
}

/// The size of the first dimension, which is 1 if there is none.
fn leading_size(vector: Value, ir: &Ir) -> i64 {
    vector_type(vector, ir).shape(ir).first().copied().unwrap_or(1)
}

impl ShuffleOp {
    /// The operand that an entry of the mask picks from and the index there, unless it gives poison.
    pub fn picked(self, ir: &Ir, entry: i64) -> Option<(Value, i64)> {
        let split = leading_size(self.first(ir), ir);
        (entry != POISON_INDEX)
            .then(|| if entry < split { (self.first(ir), entry) } else { (self.second(ir), entry - split) })
    }
}

impl InferResultTypes for ShuffleOp {
    fn infer_result_types(context: &Context, input: &InferenceInput<'_>) -> Result<Vec<Type>, String> {
        let first = vector_operand(context, input, 0)?;
        let mask = input.property("mask").and_then(|mask| mask.cast::<stratir::builtin::DenseArrayAttr>(context));
        let length = mask.map(|mask| mask.len(context)).filter(|&length| length > 0);
        let length = length.ok_or("needs a mask that is not empty")? as i64;
        let shape: Vec<_> = [length].into_iter().chain(first.shape(context).iter().copied().skip(1)).collect();
        Ok(vec![VectorType::fixed(context, &shape, first.element_type(context)).into()])
    }
}

impl Verify for ShuffleOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let (first, second) = (self.first(ir), self.second(ir));
        check_same_element(self, ir, first, second)?;
        if vector_type(first, ir).shape(ir).get(1..) != vector_type(second, ir).shape(ir).get(1..) {
            let types = format_args!("{} and {}", first.ty(ir).display(ir), second.ty(ir).display(ir));
            let problem =
                format_args!("needs vectors that differ only in the size of their first dimension, not {types}");
            return Err(self.error(ir, problem));
        }
        let count = leading_size(first, ir).saturating_add(leading_size(second, ir));
        match self.mask(ir).into_iter().find(|entry| !(POISON_INDEX..count).contains(entry)) {
            Some(entry) => Err(self.error(ir, format_args!("picks {entry}, but there are {count} to pick from"))),
            None => Ok(()),
        }
    }
}

impl Fold for ShuffleOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (ty, mask) = (self.result(ir).ty(ir), self.mask(ir));
        let is_copy_of = |source: &Value| {
            source.ty(ir) == ty
                && (0..).zip(&mask).all(|(index, &entry)| self.picked(ir, entry) == Some((*source, index)))
        };
        if let Some(source) = self.operands(ir).find(is_copy_of) {
            return Folded::to(source);
        }
        fold_motion(ir, self.result(ir))
    }
}

type_constraint! {
    /// The type of a `vector.step`.
    pub IndexRow = "a vector of `index` with one dimension", |ty, context| {
        VectorOf::<Index>::accepts(ty, context) && ty.expect_cast::<VectorType>(context).shape(context).len() == 1
    };
}

/// The vector 0, 1, 2 and so on.
#[op("vector.step", traits(Pure), implements(Fold), format = "attr-dict `:` type($result)")]
pub struct StepOp {
    /// The vector.
    result: OpResult<IndexRow>,
}

impl Fold for StepOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let index = IndexType::new(ir);
        fold_lanes(ir, self.result(ir).ty(ir), |lane| Some(IntegerAttr::from_i64(ir, index, lane as i64).into()))
    }
}
