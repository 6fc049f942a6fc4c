//! Tensors with elements that a region computes from their indices.

use stratir::Mapping;
use stratir::builtin::{DYNAMIC, IndexType, RankedTensorType};
use stratir::prelude::*;
use stratir_dialect_std::memref::Mixed;
use stratir_dialect_std::support::{Checked, absorb_constants, check_count, check_same_element, check_type};
use stratir_dialect_std::support::{dynamic_count, parse_mixed, print_mixed, require, result_names, shown_numbers};

use super::building::{absorb_sizes, check_sizes, given_size};
use super::cast::uncast;
use super::{ExtractOp, checked, replace_and_cast, shape_of, size, with_shape};
use crate::interfaces::ResultShapes;

/// The most ops that a generator may have to be copied to where one of its elements is read.
const MAX_COPIED_OPS: usize = 16;

checked!(GenerateOp, PadOp);
result_names!(GenerateOp: "generated", PadOp: "padded");

/// Checks that an op's region takes the indices of an element of its result, and yields that element.
fn check_body(ir: &Ir, op: Op) -> Checked {
    let (body, result) = (op.region_at(ir, 0).single_block(ir).ok_or("needs a body")?, op.result_at(ir, 0));
    require!(body.arguments(ir).types().all(|ty| ty.is::<IndexType>(ir)), "needs indices as its body's arguments")?;
    check_count("one argument of its body for each dimension", shape_of(result, ir).len(), body.arguments(ir).len())?;
    let yielded = body.last_op(ir).filter(|end| end.is::<YieldOp>(ir)).and_then(|end| end.operands(ir).next());
    let yielded = yielded.ok_or("needs a body that ends with `tensor.yield`")?;
    check_type(ir, "a body that yields an element", result.ty(ir).element_or_self(ir), yielded.ty(ir))
}

/// Copies the body of a generator to the insertion point, and gives its element at these indices.
fn compute_element(rewriter: &mut Rewriter<'_>, op: Op, indices: &[Value]) -> Value {
    let (body, mut mapping) = (op.region_at(rewriter, 0).entry(rewriter).expect("it was verified"), Mapping::new());
    body.arguments(rewriter).zip(indices).for_each(|(argument, &index)| mapping.map_value(argument, index));
    let mut ops: Vec<_> = body.ops(rewriter).collect();
    let end = ops.pop().expect("it was verified");
    ops.into_iter().for_each(|each| _ = rewriter.clone_op(each, &mut mapping));
    mapping.value(end.operand(rewriter, 0))
}

/// Ends the body of a `tensor.generate` or a `tensor.pad`.
#[op(
    "tensor.yield",
    traits(Pure, ReturnLike, Terminator, HasParent<GenerateOp, PadOp>),
    format = "$value attr-dict `:` type($value)"
)]
pub struct YieldOp {
    /// The element.
    value: Operand,
}

/// A tensor whose body computes each element from its indices.
#[op(
    "tensor.generate",
    traits(SingleBlock, RecursiveMemoryEffects),
    implements(Verify, ResultShapes, ValueNames),
    patterns(absorb_generated_sizes),
    format = "$dynamic_sizes $body attr-dict `:` type($result)"
)]
pub struct GenerateOp {
    /// The size of each dimension that the type leaves open.
    dynamic_sizes: Vec<Operand<Index>>,
    /// The tensor.
    result: OpResult<RankedTensorType>,
    /// It takes the indices of an element.
    body: Region,
}

impl GenerateOp {
    fn check(self, ir: &Ir) -> Checked {
        check_sizes(ir, self.result(ir), self.dynamic_sizes(ir)).and_then(|()| check_body(ir, self.into()))
    }
}

impl ResultShapes for GenerateOp {
    fn result_size(self, rewriter: &mut Rewriter<'_>, _: usize, dimension: usize) -> Option<Mixed> {
        given_size(rewriter, self.result(rewriter), self.dynamic_sizes(rewriter), dimension)
    }
}

fn absorb_generated_sizes(op: GenerateOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (ty, sizes) = absorb_sizes(rewriter, op.result(rewriter), op.dynamic_sizes(rewriter))?;
    let new = rewriter.create(GenerateOp::build(sizes, ty));
    rewriter.swap_regions(op, new);
    replace_and_cast(rewriter, op, new);
    Ok(())
}

pub(super) fn extract_from_generator(op: ExtractOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let generator = op.tensor(ir).defined_by::<GenerateOp>(ir).ok_or("the tensor is not generated")?;
    NoMatch::unless(generator.walk(ir).nth(MAX_COPIED_OPS).is_none(), "its generator is large")?;
    NoMatch::unless(generator.is_effect_free(ir), "its generator has effects")?;
    // Generators that read one another twice would double the code at each step.
    NoMatch::unless(generator.walk_of::<ExtractOp>(ir).nth(1).is_none(), "its generator reads several elements")?;
    let indices = op.indices(ir).to_vec();
    let element = compute_element(rewriter, generator.into(), &indices);
    rewriter.replace(op, [element]);
    Ok(())
}

/// Surrounds a tensor with elements that its body computes from their indices.
#[op(
    "tensor.pad",
    traits(SingleBlock, RecursiveMemoryEffects),
    implements(Verify, Fold, ResultShapes, ValueNames),
    patterns(refine_padding),
    format = "$source (`nofold` $nofold^)? `low` `` custom<Mixed>($low, $static_low) \
              `high` `` custom<Mixed>($high, $static_high) $body attr-dict `:` type($source) `to` type($result)"
)]
pub struct PadOp {
    /// The middle.
    source: Operand<RankedTensorType>,
    /// The amounts before it that are not static.
    low: Vec<Operand<Index>>,
    /// The amounts after it that are not static.
    high: Vec<Operand<Index>>,
    /// How many elements come before it in each dimension, or [`DYNAMIC`].
    static_low: Property<Vec<i64>>,
    /// How many come after it, or [`DYNAMIC`].
    static_high: Property<Vec<i64>>,
    /// Keeps the op even if it adds nothing, so that the result gets a buffer of its own.
    nofold: Property<Flag>,
    /// The whole.
    result: OpResult<RankedTensorType>,
    /// It takes the indices of an element of the whole.
    body: Region,
}

fn padded_shape(shape: &[i64], low: &[i64], high: &[i64]) -> Vec<i64> {
    let total = |parts: [i64; 3]| {
        parts.into_iter().try_fold(0i64, |sum, part| sum.checked_add(part).filter(|_| part != DYNAMIC))
    };
    shape.iter().zip(low).zip(high).map(|((&size, &low), &high)| total([size, low, high]).unwrap_or(DYNAMIC)).collect()
}

impl PadOp {
    /// Creates one that pads with one value, by the amounts before and after the source in each dimension.
    pub fn create(rewriter: &mut Rewriter<'_>, source: Value, [low, high]: [&[Mixed]; 2], value: Value) -> Self {
        let [(static_low, low), (static_high, high)] = [low, high].map(|list| Mixed::split(rewriter, list, 0));
        let shape = padded_shape(shape_of(source, rewriter), &static_low, &static_high);
        let ty = with_shape(source.ty(rewriter), rewriter, &shape).expect("the source is a ranked tensor");
        let op = rewriter.create(Self::build(source, low, high, static_low, static_high, ty));
        let indices = vec![IndexType::new(rewriter).into(); shape.len()];
        rewriter.fill_region(op.body(rewriter), indices, |rewriter, _| rewriter.create(YieldOp::build(value)));
        op
    }

    /// The amounts before the source in each dimension, and those after it.
    pub fn amounts(self, ir: &Ir) -> [Vec<Mixed>; 2] {
        [Mixed::list(ir, &self.static_low(ir), self.low(ir)), Mixed::list(ir, &self.static_high(ir), self.high(ir))]
    }

    fn check(self, ir: &Ir) -> Checked {
        let (source, result) = (self.source(ir), self.result(ir));
        let (shape, [low, high]) = (shape_of(source, ir), [self.static_low(ir), self.static_high(ir)]);
        for (amounts, values) in [(&low, self.low(ir)), (&high, self.high(ir))] {
            check_count("one amount on each side of each dimension", shape.len(), amounts.len())?;
            check_count("one operand for each dynamic amount", dynamic_count(amounts), values.len())?;
        }
        check_same_element(source.ty(ir), result.ty(ir), ir)?;
        let (wanted, given) = (padded_shape(shape, &low, &high), shape_of(result, ir));
        let agree = wanted.len() == given.len() && wanted.iter().zip(given).all(|(&a, &b)| a == b || a == DYNAMIC);
        require!(agree, "needs a result with the sizes {}, not {}", shown_numbers(&wanted), shown_numbers(given))?;
        check_body(ir, self.into())
    }
}

impl ResultShapes for PadOp {
    fn result_size(self, rewriter: &mut Rewriter<'_>, _: usize, dimension: usize) -> Option<Mixed> {
        let ([low, high], middle) = (self.amounts(rewriter), size(rewriter, self.source(rewriter), dimension));
        Some(middle.plus(rewriter, low[dimension]).plus(rewriter, high[dimension]))
    }
}

impl Fold for PadOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (source, adds_nothing) =
            (self.source(ir), self.amounts(ir).concat().iter().all(|&each| each == Mixed::Static(0)));
        (adds_nothing && !self.nofold(ir) && source.ty(ir) == self.result(ir).ty(ir)).then(|| Folded::to(source))?
    }
}

/// Takes in the amounts that are constants, and the sizes that a cast of the source forgets.
fn refine_padding(op: PadOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let (mut static_low, mut static_high) = (op.static_low(ir), op.static_high(ir));
    let low = absorb_constants(ir, &mut static_low, op.low(ir), 0);
    let high = absorb_constants(ir, &mut static_high, op.high(ir), 0);
    let source = uncast(op.source(ir), ir).unwrap_or(op.source(ir));
    NoMatch::unless(source != op.source(ir) || 1 + low.len() + high.len() < op.operands(ir).len(), "nothing is new")?;
    let mut shape = padded_shape(shape_of(source, ir), &static_low, &static_high);
    for (size, &stated) in shape.iter_mut().zip(shape_of(op.result(ir), ir)) {
        NoMatch::unless(*size == stated || *size == DYNAMIC || stated == DYNAMIC, "its result's type is untrue")?;
        *size = stated.max(*size);
    }
    let ty = with_shape(op.result(ir).ty(ir), ir, &shape).ok_or("the sizes are not valid")?;
    let builder = PadOp::build(source, low, high, static_low, static_high, ty).nofold(op.nofold(ir));
    let new = rewriter.create(builder);
    rewriter.swap_regions(op, new);
    replace_and_cast(rewriter, op, new);
    Ok(())
}
