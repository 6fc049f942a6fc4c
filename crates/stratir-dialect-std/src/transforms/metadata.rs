//! `expand-strided-metadata`

use stratir::builtin::{DYNAMIC, MemRefType, StridedLayoutAttr};
use stratir::prelude::*;

use super::driver::{apply_greedily, plain_pass};
use super::emit::Emit;
use crate::arith::CmpIPredicate;
use crate::memref::{self, ExtractStridedMetadataOp, Mixed, StridedMemRef, Strides};
use crate::memref::{has_identity_layout, numbers_of, ranked};

plain_pass! {
    /// `expand-strided-metadata`: turns each `memref.subview`, `expand_shape` and `collapse_shape` into a
    /// `reinterpret_cast` whose offset, sizes and strides `arith` computes. It also answers
    /// `extract_strided_metadata` from the op that made the memref.
    ExpandStridedMetadata = "expand-strided-metadata", |context| {
        let mut patterns = Patterns::new();
        patterns.add(expand_subview).add(expand_expansion).add(expand_collapse);
        patterns.add(answer_from_maker).add(memref::use_static_metadata).add(take_pointer_from_source);
        apply_greedily(context, &patterns)
    }
}

/// How many casts are looked through for the op that made a memref.
const MOST_CASTS: usize = 16;

/// Where the elements of a memref are.
pub(super) struct Metadata {
    /// Any view of the buffer.
    buffer: Value,
    offset: Mixed,
    sizes: Vec<Mixed>,
    strides: Vec<Mixed>,
}

/// The strides of contiguous dimensions, of which the last has the stride `innermost`.
fn dense_strides(rewriter: &mut Rewriter<'_>, sizes: &[Mixed], innermost: Mixed) -> Vec<Mixed> {
    let mut strides = vec![innermost; sizes.len()];
    for dim in (1..sizes.len()).rev() {
        strides[dim - 1] = strides[dim].times(rewriter, sizes[dim]);
    }
    strides
}

/// Whether `memref` comes from an op that says where its elements are.
fn has_known_maker(memref: Value, ir: &Ir) -> bool {
    memref.defining_op(ir).is_some_and(|maker| {
        let is_whole =
            maker.is::<memref::AllocOp>(ir) || maker.is::<memref::AllocaOp>(ir) || maker.is::<memref::GetGlobalOp>(ir);
        let is_base = maker.is::<ExtractStridedMetadataOp>(ir) && memref.index(ir) == 0;
        is_whole && has_identity_layout(ranked(memref, ir), ir) || is_base || maker.is::<memref::ReinterpretCastOp>(ir)
    })
}

/// The strided memref that `memref` is the same as, but for its type or a promise about it.
fn same_view(memref: Value, ir: &Ir) -> Option<Value> {
    let is_transparent = |op: &Op| {
        op.is::<memref::CastOp>(ir) || op.is::<memref::AssumeAlignmentOp>(ir) || op.is::<memref::MemorySpaceCastOp>(ir)
    };
    let source = memref.defining_op(ir).filter(is_transparent)?.operand(ir, 0);
    StridedMemRef::accepts(source.ty(ir), ir).then_some(source)
}

impl Metadata {
    /// That of contiguous elements at the start of `buffer`.
    pub(super) fn dense(rewriter: &mut Rewriter<'_>, buffer: Value, sizes: Vec<Mixed>) -> Self {
        Self { buffer, offset: Mixed::Static(0), strides: dense_strides(rewriter, &sizes, Mixed::Static(1)), sizes }
    }

    /// That of a strided memref, as static as its type and the ops before it allow.
    fn of(rewriter: &mut Rewriter<'_>, memref: Value) -> Self {
        let mut views: Vec<_> =
            std::iter::successors(Some(memref), |&view| same_view(view, rewriter)).take(MOST_CASTS).collect();
        let first = views.pop().unwrap_or(memref);
        let mut metadata = Self::from_maker(rewriter, first).refined(rewriter, first.ty(rewriter));
        for view in views.into_iter().rev() {
            metadata = metadata.refined(rewriter, view.ty(rewriter));
            if view.defined_by::<memref::MemorySpaceCastOp>(rewriter).is_some() {
                let (base, ty) = (metadata.base(rewriter), base_type(rewriter, view));
                metadata.buffer = rewriter.value(memref::MemorySpaceCastOp::build(base, ty));
            }
        }
        metadata
    }

    fn from_maker(rewriter: &mut Rewriter<'_>, memref: Value) -> Self {
        let ir: &Ir = rewriter;
        if let Some(cast) = memref.defined_by::<memref::ReinterpretCastOp>(ir) {
            let [offsets, sizes, strides] = cast.lists(ir);
            return Self { buffer: cast.source(ir), offset: offsets[0], sizes, strides };
        }
        if let Some(maker) = memref.defining_op(ir).filter(|_| has_known_maker(memref, ir)) {
            // An allocation's first operands are its open sizes. The other makers' results have none.
            let sizes = Mixed::list(ir, ranked(memref, ir).shape(ir), maker.operands(ir));
            return Self::dense(rewriter, memref, sizes);
        }
        let parts = rewriter.create(ExtractStridedMetadataOp::build(memref));
        let ir: &Ir = rewriter;
        let [sizes, strides] = [parts.sizes(ir), parts.strides(ir)].map(|values| values.map(Mixed::Dynamic).collect());
        Self { buffer: parts.base_buffer(ir), offset: Mixed::Dynamic(parts.offset(ir)), sizes, strides }
    }

    /// The same, with each number that the type gives.
    fn refined(mut self, context: &Context, ty: Type) -> Self {
        let items = std::iter::once(&mut self.offset).chain(&mut self.sizes).chain(&mut self.strides);
        for (item, number) in items.zip(numbers_of(context, ty.expect_cast(context))) {
            if number != DYNAMIC {
                *item = Mixed::Static(number);
            }
        }
        self
    }

    /// The start of the buffer, with no dimensions.
    fn base(&self, rewriter: &mut Rewriter<'_>) -> Value {
        let ty = base_type(rewriter, self.buffer);
        if self.buffer.ty(rewriter) == ty {
            return self.buffer;
        }
        Self::dense(rewriter, self.buffer, Vec::new()).into_view(rewriter, ty)
    }

    /// Creates the view of type `ty` that this describes.
    pub(super) fn into_view(self, rewriter: &mut Rewriter<'_>, ty: Type) -> Value {
        let Self { buffer, offset, sizes, strides } = self.refined(rewriter, ty);
        let (static_offsets, offsets) = Mixed::split(rewriter, &[offset], 0);
        let (static_sizes, sizes) = Mixed::split(rewriter, &sizes, 0);
        let (static_strides, strides) = Mixed::split(rewriter, &strides, DYNAMIC + 1);
        // A type may state a negative offset, which a `reinterpret_cast` takes only as a value.
        let is_negative = matches!(offset, Mixed::Static(..0));
        let stated = if is_negative { with_open_offset(rewriter, ty.expect_cast(rewriter)) } else { ty };
        let build = memref::ReinterpretCastOp::build;
        let view = rewriter.value(build(
            buffer,
            offsets,
            sizes,
            strides,
            static_offsets,
            static_sizes,
            static_strides,
            stated,
        ));
        if stated == ty { view } else { rewriter.value(memref::CastOp::build(view, ty)) }
    }

    /// Replaces an op of one result by the view that this describes.
    pub(super) fn replace(self, rewriter: &mut Rewriter<'_>, op: impl Into<Op>) {
        let op = op.into();
        let view = self.into_view(rewriter, op.result_at(rewriter, 0).ty(rewriter));
        rewriter.replace(op, [view]);
    }
}

/// The type of rank 0 that has the element type and the memory space of `memref`.
fn base_type(ir: &Ir, memref: Value) -> Type {
    let (element, space) = (memref.ty(ir).element_or_self(ir), memref::space_of(memref.ty(ir), ir));
    MemRefType::try_new(ir, &[], element, None, space).expect("another memref has the same parts").into()
}

fn with_open_offset(context: &Context, ty: MemRefType) -> Type {
    let (shape, strides) = (ty.shape(context), Strides::of(context, ty).expect("the type is strided"));
    let layout = StridedLayoutAttr::new(context, strides.strides().iter().copied(), DYNAMIC);
    let open =
        MemRefType::try_new(context, shape, ty.element_type(context), Some(layout.into()), ty.memory_space(context));
    open.expect("only the offset differs from that of a valid type").into()
}

fn expand_subview(op: memref::SubViewOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let kept = op.kept_dimensions(rewriter).ok_or("it is not valid")?;
    let ([offsets, sizes, steps], source) = (op.lists(rewriter), op.source(rewriter));
    let whole = Metadata::of(rewriter, source);
    let mut offset = whole.offset;
    for (first, &stride) in offsets.into_iter().zip(&whole.strides) {
        let shift = first.times(rewriter, stride);
        offset = offset.plus(rewriter, shift);
    }
    let strides = kept.iter().map(|&dim| whole.strides[dim].times(rewriter, steps[dim])).collect();
    let sizes = kept.iter().map(|&dim| sizes[dim]).collect();
    Metadata { offset, sizes, strides, ..whole }.replace(rewriter, op);
    Ok(())
}

fn expand_expansion(op: memref::ExpandShapeOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (source, ty) = (op.source(rewriter), ranked(op.result(rewriter), rewriter));
    let (old, sizes, mut strides) = (Metadata::of(rewriter, source), op.sizes(rewriter), Vec::new());
    for (group, &stride) in op.groups(rewriter).into_iter().zip(&old.strides) {
        strides.extend(dense_strides(rewriter, &sizes[group], stride));
    }
    // A memref of rank 0 has no groups.
    strides.resize(ty.shape(rewriter).len(), Mixed::Static(1));
    Metadata { sizes, strides, ..old }.replace(rewriter, op);
    Ok(())
}

/// The stride of the innermost of some dimensions whose size is not 1. The stride of one of size 1 means nothing.
fn joined_stride(rewriter: &mut Rewriter<'_>, sizes: &[Mixed], strides: &[Mixed]) -> Mixed {
    let mut others = sizes.iter().zip(strides).filter(|(size, _)| **size != Mixed::Static(1));
    let outermost = others.next().map_or(strides[0], |(_, &stride)| stride);
    others.fold(outermost, |outer, (&size, &own)| match size {
        Mixed::Dynamic(size) if outer != own => {
            let is_unit = rewriter.compare_with(CmpIPredicate::Eq, size, 1);
            let (outer, own) = (outer.value(rewriter), own.value(rewriter));
            Mixed::Dynamic(rewriter.select(is_unit, outer, own))
        }
        _ => own,
    })
}

fn expand_collapse(op: memref::CollapseShapeOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let source = op.source(rewriter);
    let is_contiguous = has_identity_layout(ranked(source, rewriter), rewriter);
    let (old, mut sizes, mut strides) = (Metadata::of(rewriter, source), Vec::new(), Vec::new());
    for group in op.groups(rewriter) {
        let (old_sizes, old_strides) = (&old.sizes[group.clone()], &old.strides[group.clone()]);
        sizes.push(Mixed::product(rewriter, old_sizes));
        strides.push(if is_contiguous {
            old.strides[group.end - 1]
        } else {
            joined_stride(rewriter, old_sizes, old_strides)
        });
    }
    Metadata { sizes, strides, ..old }.replace(rewriter, op);
    Ok(())
}

fn answer_from_maker(op: ExtractStridedMetadataOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let source = op.source(rewriter);
    let is_known = has_known_maker(source, rewriter) || same_view(source, rewriter).is_some();
    NoMatch::unless(is_known && !op.is_unused(rewriter), "nothing more is known of its source")?;
    let metadata = Metadata::of(rewriter, source);
    let mut answers = vec![metadata.base(rewriter)];
    let numbers = std::iter::once(metadata.offset).chain(metadata.sizes).chain(metadata.strides);
    answers.extend(numbers.map(|number| number.value(rewriter)));
    // The op is left for the driver to erase, since in a cycle of views an answer can be its own result.
    for (index, answer) in answers.into_iter().enumerate() {
        rewriter.replace_all_uses(op.result_at(rewriter, index), answer);
    }
    Ok(())
}

/// `memref.view` and `memory_space_cast` are not among these, since they change the pointer.
fn take_pointer_from_source(op: memref::ExtractAlignedPointerAsIndexOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let keeps_pointer = |view: &Op| {
        view.is::<memref::ReinterpretCastOp>(ir)
            || view.is::<memref::CastOp>(ir)
            || view.is::<memref::TransposeOp>(ir)
            || view.is::<memref::ReshapeOp>(ir)
            || view.is::<memref::AssumeAlignmentOp>(ir)
            || view.is::<ExtractStridedMetadataOp>(ir)
    };
    let view = op.source(ir).defining_op(ir).filter(keeps_pointer).ok_or("the source is no view")?;
    op.set_source(rewriter, view.operand(rewriter, 0));
    Ok(())
}
