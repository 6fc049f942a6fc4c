//! Parts of a tensor that are given by offsets, sizes and strides.

use std::ops::Range;

use stratir::builtin::{DenseElementsAttr, RankedTensorType};
use stratir::prelude::*;
use stratir_dialect_std::memref::Mixed;
use stratir_dialect_std::scf::{ForallOp, InParallelOp};
use stratir_dialect_std::support::{Checked, Window, check_same_element, parse_mixed, print_mixed};
use stratir_dialect_std::support::{require, result_names, shown, shown_numbers};

use super::building::given_size;
use super::cast::uncast;
use super::{EmptyOp, cast_to, checked, replace_and_cast, shape_of, with_shape};
use crate::interfaces::{DestinationStyle, ResultShapes};

checked!(ExtractSliceOp, InsertSliceOp, ParallelInsertSliceOp);
result_names!(ExtractSliceOp: "extracted_slice", InsertSliceOp: "inserted_slice");

/// What the three ops have in common.
pub(crate) struct Slice {
    pub(crate) whole: Value,
    pub(crate) part: Value,
    pub(crate) window: Window,
}

impl Slice {
    pub(crate) fn of(ir: &Ir, op: Op) -> Option<Self> {
        None.or_else(|| Some(op.cast::<ExtractSliceOp>(ir)?.slice(ir)))
            .or_else(|| Some(op.cast::<InsertSliceOp>(ir)?.slice(ir)))
            .or_else(|| Some(op.cast::<ParallelInsertSliceOp>(ir)?.slice(ir)))
    }

    /// The dimension of the whole that each one of the part is, if the op is valid.
    pub(crate) fn kept_dimensions(&self, ir: &Ir) -> Option<Vec<usize>> {
        self.window.match_dimensions(shape_of(self.part, ir), |_, _| true)
    }

    /// Whether both name the same elements of their wholes, in the same order.
    pub(crate) fn has_window_of(&self, ir: &Ir, other: &Self) -> bool {
        self.window.mixed(ir) == other.window.mixed(ir)
    }

    fn check(&self, ir: &Ir) -> Checked {
        let shape = shape_of(self.whole, ir);
        self.window.check([shape.len(); 3])?;
        check_same_element(self.whole.ty(ir), self.part.ty(ir), ir)?;
        require!(
            self.kept_dimensions(ir).is_some(),
            "needs a slice with the sizes {}, of which it may leave out each 1, not {}",
            shown_numbers(self.window.sizes()),
            shown(ir, self.part.ty(ir))
        )?;
        self.window.check_inside(shape)
    }

    fn takes_all(&self, ir: &Ir) -> bool {
        self.whole.ty(ir) == self.part.ty(ir) && self.window.takes_all(shape_of(self.whole, ir))
    }

    /// The window with its constants as numbers, and the type of the part that follows.
    fn refined(&self, ir: &Ir) -> Result<(Window, Type), NoMatch> {
        let window = self.window.absorbed(ir).ok_or("no operand is a constant")?;
        NoMatch::unless(window.check_inside(shape_of(self.whole, ir)).is_ok(), "it reaches outside its tensor")?;
        let kept = self.kept_dimensions(ir).ok_or("it is not valid")?;
        let shape: Vec<_> = kept.into_iter().map(|dim| window.sizes()[dim]).collect();
        Ok((window, with_shape(self.part.ty(ir), ir, &shape).ok_or("the sizes are not valid")?))
    }
}

macro_rules! slices {
    ($($op:ident: $whole:ident, $part:ident;)*) => {$(
        impl $op {
            /// Its offsets, sizes and strides.
            pub fn lists(self, ir: &Ir) -> [Vec<Mixed>; 3] {
                self.slice(ir).window.mixed(ir)
            }

            pub(crate) fn slice(self, ir: &Ir) -> Slice {
                let numbers = [self.static_offsets(ir), self.static_sizes(ir), self.static_strides(ir)];
                let window = Window::new(numbers, [self.offsets(ir), self.sizes(ir), self.strides(ir)]);
                Slice { whole: self.$whole(ir), part: self.$part(ir), window }
            }
        }
    )*};
}

slices! {
    ExtractSliceOp: source, result;
    InsertSliceOp: dest, source;
    ParallelInsertSliceOp: dest, source;
}

/// Takes evenly spaced elements in each dimension. The result may leave out dimensions of size 1.
#[op(
    "tensor.extract_slice",
    traits(NoMemoryEffect, ContextFree),
    implements(Verify, Fold, Speculation, ResultShapes, ValueNames),
    patterns(absorb_extracted_constants, shrink_empty_source),
    format = "$source `` custom<Mixed>($offsets, $static_offsets) custom<Mixed>($sizes, $static_sizes) \
              custom<Mixed>($strides, $static_strides) attr-dict `:` type($source) `to` type($result)"
)]
pub struct ExtractSliceOp {
    /// The whole.
    source: Operand<RankedTensorType>,
    /// The offsets that are not static.
    offsets: Vec<Operand<Index>>,
    /// The sizes that are not static.
    sizes: Vec<Operand<Index>>,
    /// The strides that are not static.
    strides: Vec<Operand<Index>>,
    /// The first index in each dimension.
    static_offsets: Property<Vec<i64>>,
    /// How many indices are taken in each dimension.
    static_sizes: Property<Vec<i64>>,
    /// The step from one to the next in each dimension.
    static_strides: Property<Vec<i64>>,
    /// The part.
    result: OpResult<RankedTensorType>,
}

impl ExtractSliceOp {
    /// Creates one from its offsets, sizes and strides, whose result has all the dimensions.
    pub fn create(rewriter: &mut Rewriter<'_>, source: Value, lists: [&[Mixed]; 3]) -> Self {
        let window = Window::from_lists(rewriter, lists);
        let ty = with_shape(source.ty(rewriter), rewriter, window.sizes()).expect("the source is a ranked tensor");
        rewriter.create(Self::with_window(source, window, ty))
    }

    pub(crate) fn with_window(source: Value, window: Window, ty: Type) -> ExtractSliceOpBuilder {
        let ([offsets, sizes, strides], [open_offsets, open_sizes, open_strides]) = window.into_parts();
        Self::build(source, open_offsets, open_sizes, open_strides, offsets, sizes, strides, ty)
    }

    fn check(self, ir: &Ir) -> Checked {
        self.slice(ir).check(ir)
    }
}

impl Speculation for ExtractSliceOp {
    fn can_speculate(self, ir: &Ir) -> bool {
        self.operands(ir).len() == 1 && self.source(ir).ty(ir).element_count(ir).is_some()
    }
}

impl ResultShapes for ExtractSliceOp {
    fn result_size(self, rewriter: &mut Rewriter<'_>, _: usize, dimension: usize) -> Option<Mixed> {
        // Only dimensions of a static size are left out, so its values match the `?`s of its type.
        given_size(rewriter, self.result(rewriter), self.sizes(rewriter), dimension)
    }
}

impl Fold for ExtractSliceOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (slice, source, ty) = (self.slice(ir), self.source(ir), self.result(ir).ty(ir));
        if slice.takes_all(ir) {
            Folded::to(source)
        } else if let Some(inserted) = source.defined_by::<InsertSliceOp>(ir).map(|insert| insert.slice(ir)) {
            (inserted.part.ty(ir) == ty && inserted.has_window_of(ir, &slice)).then(|| Folded::to(inserted.part))?
        } else if let Some(inner) = uncast(source, ir) {
            slice.window.check_inside(shape_of(inner, ir)).ok()?;
            Folded::in_place(move |rewriter| self.set_source(rewriter, inner))
        } else {
            let splat = ir.constant(source)?.cast::<DenseElementsAttr>(ir).filter(|all| all.is_splat(ir))?;
            Folded::to(DenseElementsAttr::splat(ir, ty, splat.element(ir, 0)?).ok()?)
        }
    }
}

fn absorb_extracted_constants(op: ExtractSliceOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (window, ty) = op.slice(rewriter).refined(rewriter)?;
    let new = rewriter.create(ExtractSliceOp::with_window(op.source(rewriter), window, ty));
    replace_and_cast(rewriter, op, new);
    Ok(())
}

/// The whole is then not needed. If it has other users, the part may be about to be written back into it.
fn shrink_empty_source(op: ExtractSliceOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (source, ty) = (op.source(rewriter), op.result(rewriter).ty(rewriter));
    let is_empty = source.defined_by::<EmptyOp>(rewriter).is_some();
    NoMatch::unless(is_empty && source.has_one_use(rewriter), "its source is no empty tensor of its own")?;
    let sizes = op.sizes(rewriter).to_vec();
    rewriter.replace_with(op, EmptyOp::build(sizes, ty));
    Ok(())
}

/// Gives a tensor with evenly spaced elements replaced. The source may leave out dimensions of size 1.
#[op(
    "tensor.insert_slice",
    traits(NoMemoryEffect, ContextFree),
    implements(Verify, Fold, DestinationStyle, ValueNames),
    patterns(absorb_inserted_constants),
    format = "$source `into` $dest `` custom<Mixed>($offsets, $static_offsets) custom<Mixed>($sizes, $static_sizes) \
              custom<Mixed>($strides, $static_strides) attr-dict `:` type($source) `into` type($dest)"
)]
pub struct InsertSliceOp {
    /// The part.
    source: Operand<RankedTensorType>,
    /// The whole as it was.
    dest: Operand<RankedTensorType>,
    /// The offsets that are not static.
    offsets: Vec<Operand<Index>>,
    /// The sizes that are not static.
    sizes: Vec<Operand<Index>>,
    /// The strides that are not static.
    strides: Vec<Operand<Index>>,
    /// The first index in each dimension.
    static_offsets: Property<Vec<i64>>,
    /// How many indices are replaced in each dimension.
    static_sizes: Property<Vec<i64>>,
    /// The step from one to the next in each dimension.
    static_strides: Property<Vec<i64>>,
    /// The whole with that part.
    #[same_type(dest)]
    result: OpResult<RankedTensorType>,
}

impl InsertSliceOp {
    /// Creates one from its offsets, sizes and strides. A size is static where that of `source` is.
    pub fn create(rewriter: &mut Rewriter<'_>, source: Value, dest: Value, lists: [&[Mixed]; 3]) -> Self {
        let ([offsets, sizes, strides], [open_offsets, open_sizes, open_strides]) =
            Window::from_lists(rewriter, lists).into_parts();
        rewriter.create(Self::build(source, dest, open_offsets, open_sizes, open_strides, offsets, sizes, strides))
    }

    fn check(self, ir: &Ir) -> Checked {
        self.slice(ir).check(ir)
    }
}

impl DestinationStyle for InsertSliceOp {
    fn destinations(self, _: &Ir) -> Range<usize> {
        1..2
    }
}

impl Fold for InsertSliceOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let slice = self.slice(ir);
        let taken = slice.part.defined_by::<ExtractSliceOp>(ir).map(|extract| extract.slice(ir));
        let is_put_back = taken.is_some_and(|taken| taken.whole == slice.whole && taken.has_window_of(ir, &slice));
        if slice.takes_all(ir) {
            return Folded::to(slice.part);
        } else if is_put_back || slice.window.sizes().contains(&0) {
            return Folded::to(slice.whole);
        }
        let earlier = slice.whole.defined_by::<Self>(ir)?.slice(ir);
        // In a graph region, it may be its own destination.
        let is_overwritten = earlier.whole != slice.whole && earlier.has_window_of(ir, &slice);
        is_overwritten.then(|| Folded::in_place(move |rewriter| self.set_dest(rewriter, earlier.whole)))?
    }
}

/// `cast_before` is where the source is cast to the type that the constants give it.
fn absorb_into_insertion(rewriter: &mut Rewriter<'_>, op: Op, slice: &Slice, cast_before: Op) -> Rewrite {
    let (window, ty) = slice.refined(rewriter)?;
    let source = cast_to(rewriter.before(cast_before), slice.part, ty);
    let ([offsets, sizes, strides], [open_offsets, open_sizes, open_strides]) = window.into_parts();
    rewriter.before(op);
    if op.is::<InsertSliceOp>(rewriter) {
        let new =
            InsertSliceOp::build(source, slice.whole, open_offsets, open_sizes, open_strides, offsets, sizes, strides);
        rewriter.replace_with(op, new);
    } else {
        let new = ParallelInsertSliceOp::build(
            source,
            slice.whole,
            open_offsets,
            open_sizes,
            open_strides,
            offsets,
            sizes,
            strides,
        );
        rewriter.replace_with(op, new);
    }
    Ok(())
}

fn absorb_inserted_constants(op: InsertSliceOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    absorb_into_insertion(rewriter, op.into(), &op.slice(rewriter), op.into())
}

/// Makes a tensor this trip's part of a shared tensor of an `scf.forall`. Where trips overlap, any of them may win.
#[op(
    "tensor.parallel_insert_slice",
    implements(Verify),
    patterns(absorb_shared_constants),
    format = "$source `into` $dest `` custom<Mixed>($offsets, $static_offsets) custom<Mixed>($sizes, $static_sizes) \
              custom<Mixed>($strides, $static_strides) attr-dict `:` type($source) `into` type($dest)"
)]
pub struct ParallelInsertSliceOp {
    /// The part.
    source: Operand<RankedTensorType>,
    /// The shared tensor.
    dest: Operand<RankedTensorType>,
    /// The offsets that are not static.
    offsets: Vec<Operand<Index>>,
    /// The sizes that are not static.
    sizes: Vec<Operand<Index>>,
    /// The strides that are not static.
    strides: Vec<Operand<Index>>,
    /// The first index in each dimension.
    static_offsets: Property<Vec<i64>>,
    /// How many indices are replaced in each dimension.
    static_sizes: Property<Vec<i64>>,
    /// The step from one to the next in each dimension.
    static_strides: Property<Vec<i64>>,
}

impl ParallelInsertSliceOp {
    fn check(self, ir: &Ir) -> Checked {
        let end = self.parent_op(ir).filter(|parent| parent.is::<InParallelOp>(ir));
        let end = end.ok_or("needs to be directly inside `scf.forall.in_parallel`")?;
        let owner = self.dest(ir).argument_of(ir).map(|body| body.parent_op(ir));
        let is_shared = owner == end.parent_op(ir) && owner.is_some_and(|owner| owner.is::<ForallOp>(ir));
        require!(is_shared, "needs one of its loop's shared tensors as its destination")?;
        self.slice(ir).check(ir)
    }
}

fn absorb_shared_constants(op: ParallelInsertSliceOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let end = op.parent_op(rewriter).ok_or("it is in no loop")?;
    absorb_into_insertion(rewriter, op.into(), &op.slice(rewriter), end)
}
