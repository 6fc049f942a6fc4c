//! Asking about a memref without touching its elements.

use stratir::builtin::{DYNAMIC, IndexType, MemRefType};
use stratir::prelude::*;

use super::strides::numbers_of;
use super::{AllocOp, AllocaOp, ExpandShapeOp, Mixed, ReinterpretCastOp, ReshapeOp, StridedMemRef, SubViewOp, ViewOp};
use super::{constant_index, dynamic_count, index_attribute, ranked, require, result_names, skip_cast_if, views};

/// The size of one dimension. It is undefined behaviour if there is no such dimension.
#[op(
    "memref.dim",
    traits(NoMemoryEffect),
    implements(Verify, Fold, Speculation, ValueNames),
    patterns(read_size_of_reshape),
    format = "attr-dict $source `,` $index `:` type($source)"
)]
pub struct DimOp {
    /// The memref.
    source: Operand<AnyMemRef>,
    /// Which dimension, counted from 0.
    index: Operand<Index>,
    /// Its size.
    result: OpResult<Index>,
}

fn may_have_dimensions(ty: Type, context: &Context) -> bool {
    ty.ranked_shape(context).is_none_or(|shape| !shape.is_empty())
}

impl DimOp {
    /// The dimension, if it is known to exist, and the sizes of all.
    fn dimension<'a>(self, ir: &'a FoldContext<'_>) -> Option<(usize, &'a [i64])> {
        let shape = self.source(ir).ty(ir).ranked_shape(ir)?;
        let dim = constant_index(ir, self.index(ir))?.try_into().ok()?;
        (dim < shape.len()).then_some((dim, shape))
    }
}

impl Verify for DimOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let ty = self.source(ir).ty(ir);
        require!(may_have_dimensions(ty, ir), "needs a memref whose rank is not 0, not {}", super::shown(ir, ty))
            .map_err(|problem| self.error(ir, problem))
    }
}

impl Speculation for DimOp {
    fn can_speculate(self, ir: &Ir) -> bool {
        self.dimension(&FoldContext::new(ir)).is_some()
    }
}

/// One item of a list of numbers, in which each [`DYNAMIC`] stands for the next of `values`.
fn pick(ir: &Ir, numbers: &[i64], values: Values<'_>, at: usize) -> Option<Folded> {
    match *numbers.get(at)? {
        DYNAMIC => Folded::to(values.get(dynamic_count(&numbers[..at]))?),
        number => Folded::to(index_attribute(ir, number)),
    }
}

/// The size that `maker` gave to one dimension of its result.
fn given_size(maker: Op, ir: &Ir, dim: usize, shape: &[i64]) -> Option<Folded> {
    if let Some(cast) = maker.cast::<ReinterpretCastOp>(ir) {
        return pick(ir, &cast.static_sizes(ir), cast.sizes(ir), dim);
    }
    if let Some(expand) = maker.cast::<ExpandShapeOp>(ir) {
        return pick(ir, &expand.static_output_shape(ir), expand.output_shape(ir), dim);
    }
    // A subview drops only dimensions of a static size, so its values match the `?`s of its type too.
    let sizes = None
        .or_else(|| Some(maker.cast::<AllocOp>(ir)?.dynamic_sizes(ir)))
        .or_else(|| Some(maker.cast::<AllocaOp>(ir)?.dynamic_sizes(ir)))
        .or_else(|| Some(maker.cast::<ViewOp>(ir)?.sizes(ir)))
        .or_else(|| Some(maker.cast::<SubViewOp>(ir)?.sizes(ir)))?;
    pick(ir, shape, sizes, dim)
}

impl Fold for DimOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let known = self.dimension(ir).and_then(|(dim, shape)| match shape[dim] {
            DYNAMIC => given_size(self.source(ir).defining_op(ir)?, ir, dim, shape),
            size => Folded::to(index_attribute(ir, size)),
        });
        known.or_else(|| skip_cast_if(self, ir, 0, |ty| may_have_dimensions(ty, ir)))
    }
}

/// The size is read where the reshape reads it, since the list may change afterwards.
fn read_size_of_reshape(op: DimOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir = &FoldContext::new(rewriter);
    let reshape = op.source(ir).defined_by::<ReshapeOp>(ir).ok_or("the source is no reshape")?;
    let (dim, _) = op.dimension(ir).ok_or("the dimension is not known")?;
    let dim = Mixed::Static(dim as i64).value(rewriter.before(reshape));
    let size = reshape.read_size(rewriter, dim);
    rewriter.replace(op, [size]);
    Ok(())
}

/// The number of dimensions.
#[op("memref.rank", traits(Pure), implements(Fold), format = "$memref attr-dict `:` type($memref)")]
pub struct RankOp {
    /// The memref.
    memref: Operand<AnyMemRef>,
    /// Its rank.
    result: OpResult<Index>,
}

impl Fold for RankOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        match self.memref(ir).ty(ir).ranked_shape(ir) {
            Some(shape) => Folded::to(index_attribute(ir, shape.len().try_into().ok()?)),
            None => super::skip_cast(self, ir, 0),
        }
    }
}

/// The address from which a memref's offset counts. The buffer escapes through it.
#[op(
    "memref.extract_aligned_pointer_as_index",
    traits(Pure),
    implements(ValueNames),
    format = "$source `:` type($source) `->` type($aligned_pointer) attr-dict"
)]
pub struct ExtractAlignedPointerAsIndexOp {
    /// The memref.
    source: Operand<AnyMemRef>,
    /// The address.
    aligned_pointer: OpResult<Index>,
}

result_names!(DimOp: "dim", ExtractAlignedPointerAsIndexOp: "intptr");

/// Takes a memref apart, into what a [`ReinterpretCastOp`] would make it from.
#[op(
    "memref.extract_strided_metadata",
    traits(Pure),
    implements(InferResultTypes, ValueNames, View, Fold),
    patterns(use_static_metadata),
    same_result_sizes,
    format = "$source `:` type($source) `->` type($base_buffer) `,` \
              custom<Numbers>(type($offset), type($sizes), type($strides)) attr-dict"
)]
pub struct ExtractStridedMetadataOp {
    /// The memref.
    source: Operand<StridedMemRef>,
    /// The start of its buffer, with no dimensions.
    base_buffer: OpResult<MemRefType>,
    /// Where its first element is.
    offset: OpResult<Index>,
    /// The size of each dimension.
    sizes: Vec<OpResult<Index>>,
    /// The stride of each dimension.
    strides: Vec<OpResult<Index>>,
}

views!(ExtractStridedMetadataOp);

/// Reads the types of the offset, the sizes and the strides, as one list.
fn parse_numbers(parser: &mut OpParser<'_, '_>) -> Result<(Type, Vec<Type>, Vec<Type>)> {
    let offset = parser.ty()?;
    let mut sizes = if parser.eat(",") { parser.types()? } else { Vec::new() };
    let strides = sizes.split_off(sizes.len() / 2);
    Ok((offset, sizes, strides))
}

fn print_numbers(printer: &mut OpPrinter<'_>, offset: Type, sizes: Vec<Type>, strides: Vec<Type>) {
    printer.types([offset].into_iter().chain(sizes).chain(strides));
}

impl InferResultTypes for ExtractStridedMetadataOp {
    fn infer_result_types(context: &Context, input: &InferenceInput<'_>) -> Result<Vec<Type>, String> {
        let source = input.operand_types().first().and_then(|ty| ty.cast::<MemRefType>(context));
        let source = source.ok_or("needs a ranked memref")?;
        let mut types = vec![IndexType::new(context).into(); 2 + 2 * source.shape(context).len()];
        types[0] =
            MemRefType::try_new(context, &[], source.element_type(context), None, source.memory_space(context))?.into();
        Ok(types)
    }
}

impl ValueNames for ExtractStridedMetadataOp {
    fn suggest_names(self, ir: &Ir, hints: &mut NameHints) {
        hints.name(self.base_buffer(ir), "base_buffer");
        hints.name(self.offset(ir), "offset");
        if let Some((size, stride)) = self.sizes(ir).next().zip(self.strides(ir).next()) {
            hints.name(size, "sizes");
            hints.name(stride, "strides");
        }
    }
}

impl ExtractStridedMetadataOp {
    /// Each result that is in use and that the source's type gives.
    fn static_results(self, ir: &Ir) -> Vec<(Value, i64)> {
        let pairs = self.results(ir).skip(1).zip(numbers_of(ir, ranked(self.source(ir), ir)));
        pairs.filter(|&(result, number)| number != DYNAMIC && !result.is_unused(ir)).collect()
    }
}

impl Fold for ExtractStridedMetadataOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        // What only the cast tells must be used before the cast is skipped.
        skip_cast_if(self, ir, 0, |ty| StridedMemRef::accepts(ty, ir) && self.static_results(ir).is_empty())
    }
}

pub(crate) fn use_static_metadata(op: ExtractStridedMetadataOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let known = op.static_results(rewriter);
    NoMatch::unless(!known.is_empty(), "no result in use is static")?;
    for (result, number) in known {
        let constant = Mixed::Static(number).value(rewriter);
        rewriter.replace_all_uses(result, constant);
    }
    Ok(())
}
