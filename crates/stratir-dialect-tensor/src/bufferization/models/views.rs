//! The ops of `tensor` that allocate nothing: views, questions, and updates in place.

use stratir::builtin::MemRefType;
use stratir::prelude::*;
use stratir_dialect_std::memref::{self, Mixed, Strides};
use stratir_dialect_std::support::{collapsed_type, expanded_type, has_identity_layout, space_of};

use super::bufferizes;
use crate::bufferization::{Bufferize, Bufferizer, Usage};
use crate::tensor::{self, Slice, shape_of};

pub(super) fn attach(context: &mut Context) {
    context.attach::<Cast>().attach::<Dim>().attach::<Rank>().attach::<Extract>().attach::<Insert>();
    context.attach::<ExtractSlice>().attach::<InsertSlice>().attach::<ParallelInsertSlice>();
    context.attach::<Reshape>().attach::<ExpandShape>().attach::<CollapseShape>();
}

/// Replaces an op by the one that does the same on buffers.
fn turn_into(bufferizer: &mut Bufferizer<'_, '_>, op: impl Into<Op>, builder: impl Build) -> Result<()> {
    bufferizer.replace_with(op, builder);
    Ok(())
}

bufferizes!(Dim(tensor::DimOp) {
    fn usage(self, _: &Ir, _: usize) -> Usage {
        Usage::Sizes
    }

    fn bufferize(self, rw: &mut Bufferizer<'_, '_>) -> Result<()> {
        let size = memref::DimOp::build(self.0.source(rw), self.0.index(rw));
        let size = rw.create_or_fold(size);
        rw.replace(self.0, size);
        Ok(())
    }
});

bufferizes!(Rank(tensor::RankOp) {
    fn usage(self, _: &Ir, _: usize) -> Usage {
        Usage::Sizes
    }

    fn bufferize(self, rw: &mut Bufferizer<'_, '_>) -> Result<()> {
        turn_into(rw, self.0, memref::RankOp::build(self.0.tensor(rw)))
    }
});

bufferizes!(Extract(tensor::ExtractOp) {
    fn bufferize(self, rw: &mut Bufferizer<'_, '_>) -> Result<()> {
        turn_into(rw, self.0, memref::LoadOp::build(self.0.tensor(rw), self.0.indices(rw).to_vec()))
    }
});

bufferizes!(Insert(tensor::InsertOp) {
    fn bufferize(self, rw: &mut Bufferizer<'_, '_>) -> Result<()> {
        let (dest, indices) = (self.0.dest(rw), self.0.indices(rw).to_vec());
        let store = memref::StoreOp::build(self.0.scalar(rw), dest, indices);
        rw.create(store);
        rw.replace(self.0, [dest]);
        Ok(())
    }
});

bufferizes!(Cast(tensor::CastOp) {
    fn usage(self, ir: &Ir, _: usize) -> Usage {
        let is_ranked = |value: Value| value.ty(ir).ranked_shape(ir).is_some();
        // Without a rank, the type forgets the layout.
        if is_ranked(self.0.source(ir)) && is_ranked(self.0.result(ir)) { Usage::Alias } else { Usage::View }
    }

    fn bufferize(self, rw: &mut Bufferizer<'_, '_>) -> Result<()> {
        let (source, tensor) = (self.0.source(rw), self.0.result(rw).ty(rw));
        let space = space_of(source.ty(rw), rw);
        let ty = match source.ty(rw).cast::<MemRefType>(rw).zip(tensor.ranked_shape(rw)) {
            Some((old, shape)) => MemRefType::try_new(rw, shape, old.element_type(rw), old.layout(rw), space).map_err(|problem| rw.refusal(problem))?.into(),
            None => rw.buffer_type(tensor, false, space)?,
        };
        let view = rw.cast(source, ty);
        rw.replace(self.0, [view]);
        Ok(())
    }
});

/// The view of a slice in the buffer of its whole.
fn view_of(rw: &mut Bufferizer<'_, '_>, slice: &Slice) -> Result<Value> {
    let view = slice.kept_dimensions(rw).and_then(|kept| slice.window.view_of(rw, slice.whole, &kept));
    view.ok_or_else(|| rw.refusal("its buffer has no strided layout"))
}

/// Copies a slice into its whole, unless it was computed there.
fn put_back(rw: &mut Bufferizer<'_, '_>, slice: &Slice) -> Result<()> {
    if !rw.is_settled {
        let view = view_of(rw, slice)?;
        rw.copy(slice.part, view);
    }
    Ok(())
}

/// Whether several elements of a slice may be one of its source. Such a view could not be written.
fn may_repeat_elements(ir: &Ir, op: tensor::ExtractSliceOp) -> bool {
    let [_, sizes, strides] = op.lists(ir);
    let may_be_zero = |stride: Mixed| {
        let known = if let Mixed::Dynamic(value) = stride { Mixed::of(ir, value) } else { stride };
        matches!(known, Mixed::Static(0) | Mixed::Dynamic(_))
    };
    sizes.into_iter().zip(strides).any(|(size, stride)| size != Mixed::Static(1) && may_be_zero(stride))
}

bufferizes!(ExtractSlice(tensor::ExtractSliceOp) {
    fn usage(self, ir: &Ir, _: usize) -> Usage {
        if may_repeat_elements(ir, self.0) { Usage::Read } else { Usage::View }
    }

    fn bufferize(self, rw: &mut Bufferizer<'_, '_>) -> Result<()> {
        let mut view = view_of(rw, &self.0.slice(rw))?;
        if may_repeat_elements(rw, self.0) {
            view = rw.duplicate(view, true)?;
        }
        rw.replace(self.0, [view]);
        Ok(())
    }
});

bufferizes!(InsertSlice(tensor::InsertSliceOp) {
    fn usage(self, ir: &Ir, operand: usize) -> Usage {
        match operand {
            0 => Usage::Read,
            _ if self.0.slice(ir).window.takes_all(shape_of(self.0.dest(ir), ir)) => Usage::Overwrite,
            _ => Usage::Update,
        }
    }

    fn bufferize(self, rw: &mut Bufferizer<'_, '_>) -> Result<()> {
        let slice = self.0.slice(rw);
        put_back(rw, &slice)?;
        rw.replace(self.0, [slice.whole]);
        Ok(())
    }
});

bufferizes!(ParallelInsertSlice(tensor::ParallelInsertSliceOp) {
    /// The loop has made sure that its shared tensors can be written.
    fn usage(self, _: &Ir, operand: usize) -> Usage {
        if operand == 0 { Usage::Read } else { Usage::Sizes }
    }

    fn bufferize(self, rw: &mut Bufferizer<'_, '_>) -> Result<()> {
        let (slice, end) = (self.0.slice(rw), self.0.parent_op(rw).expect("it was verified"));
        rw.before(end);
        put_back(rw, &slice)?;
        rw.erase(self.0);
        Ok(())
    }
});

bufferizes!(Reshape(tensor::ReshapeOp) {
    fn usage(self, _: &Ir, operand: usize) -> Usage {
        if operand == 0 { Usage::View } else { Usage::Read }
    }

    fn bufferize(self, rw: &mut Bufferizer<'_, '_>) -> Result<()> {
        let (mut source, shape, tensor) = (self.0.source(rw), self.0.shape(rw), self.0.result(rw).ty(rw));
        // With no rank, nothing says that the elements are contiguous.
        source = if source.ty(rw).ranked_shape(rw).is_some() { rw.dense(source)? } else { rw.duplicate(source, true)? };
        let ty = rw.buffer_type(tensor, true, space_of(source.ty(rw), rw))?;
        turn_into(rw, self.0, memref::ReshapeOp::build(source, shape, ty))
    }
});

bufferizes!(ExpandShape(tensor::ExpandShapeOp) {
    fn usage(self, _: &Ir, _: usize) -> Usage {
        Usage::View
    }

    fn bufferize(self, rw: &mut Bufferizer<'_, '_>) -> Result<()> {
        let (source, shape, sizes) = (self.0.source(rw), shape_of(self.0.result(rw), rw).to_vec(), self.0.sizes(rw));
        let ty = expanded_type(rw, source.ty_as(rw), &self.0.groups(rw), &shape).map_err(|problem| rw.refusal(problem))?;
        let open = Mixed::open_values(rw, &shape, &sizes);
        turn_into(rw, self.0, memref::ExpandShapeOp::build(source, self.0.reassociation(rw), open, shape, ty))
    }
});

/// Whether each group of dimensions is sure to be contiguous.
fn can_join(context: &Context, ty: MemRefType, groups: &[std::ops::Range<usize>]) -> bool {
    let (Some(layout), shape) = (Strides::of(context, ty), ty.shape(context)) else { return false };
    let strides = layout.strides();
    let is_joinable = |group: &std::ops::Range<usize>| {
        let stepped: Vec<_> = group.clone().filter(|&dim| shape[dim] != 1).collect();
        stepped.windows(2).all(|pair| {
            let known = [strides[pair[0]], strides[pair[1]], shape[pair[1]]];
            !known.contains(&stratir::builtin::DYNAMIC) && known[1].checked_mul(known[2]) == Some(known[0])
        })
    };
    has_identity_layout(ty, context) || groups.iter().all(is_joinable) && collapsed_type(context, ty, groups).is_ok()
}

bufferizes!(CollapseShape(tensor::CollapseShapeOp) {
    fn usage(self, _: &Ir, _: usize) -> Usage {
        Usage::View
    }

    fn bufferize(self, rw: &mut Bufferizer<'_, '_>) -> Result<()> {
        let (mut source, groups) = (self.0.source(rw), self.0.groups(rw));
        if !can_join(rw, source.ty_as(rw), &groups) {
            source = rw.dense(source)?;
        }
        let ty = collapsed_type(rw, source.ty_as(rw), &groups).map_err(|problem| rw.refusal(problem))?;
        turn_into(rw, self.0, memref::CollapseShapeOp::build(source, self.0.reassociation(rw), ty))
    }
});
