//! Views that are given by offsets, sizes and strides.

use stratir::builtin::{DYNAMIC, MemRefType};
use stratir::prelude::*;

use super::cast::may_stand_for;
use super::checks::{Checked, check_identity_layout, check_same_element, check_same_space, check_sizes};
use super::checks::{check_type, require, shown};
use super::composition::{compose_subviews, reinterpret_whole_source};
use super::strides::has_identity_layout;
use super::window::Window;
use super::{Mixed, StridedMemRef, Strides, absorb_constants, dynamic_count, parse_mixed, print_mixed, ranked};
use super::{replace_and_cast, result_names, skip_cast, uncast, views, with_shape};

macro_rules! windowed {
    ($($op:ident),*) => {$(
        impl $op {
            /// Its offsets, sizes and strides.
            pub(crate) fn lists(self, ir: &Ir) -> [Vec<Mixed>; 3] {
                self.window(ir).mixed(ir)
            }

            pub(super) fn window(self, ir: &Ir) -> Window {
                let numbers = [self.static_offsets(ir), self.static_sizes(ir), self.static_strides(ir)];
                Window::new(numbers, [self.offsets(ir), self.sizes(ir), self.strides(ir)])
            }

            /// Replaces it by another of its kind, if the type of that can be cast to its own.
            pub(super) fn rebuild(self, rewriter: &mut Rewriter<'_>, source: Value, window: Window, ty: MemRefType) -> Rewrite {
                may_stand_for(ty, self, rewriter)?;
                let Window { numbers: [static_offsets, static_sizes, static_strides], values: [offsets, sizes, strides] } = window;
                let builder = Self::build(source, offsets, sizes, strides, static_offsets, static_sizes, static_strides, ty);
                replace_and_cast(rewriter, self, builder);
                Ok(())
            }
        }

        impl Verify for $op {
            fn verify_op(self, ir: &Ir) -> Result<()> {
                let (source, result) = (self.source(ir).ty(ir), self.result(ir).ty(ir));
                check_same_space(source, result, ir)
                    .and(check_same_element(source, result, ir))
                    .and_then(|()| self.check(ir))
                    .map_err(|problem| self.error(ir, problem))
            }
        }
    )*};
}

windowed!(SubViewOp, ReinterpretCastOp);
result_names!(SubViewOp: "subview", ReinterpretCastOp: "reinterpret_cast", ViewOp: "view");
views!(SubViewOp, ReinterpretCastOp, ViewOp);

/// A view of evenly spaced elements in each dimension, which must lie inside the source. The result may leave out
/// dimensions of size 1.
#[op(
    "memref.subview",
    traits(Pure),
    implements(Verify, Fold, ValueNames, View),
    patterns(absorb_subview_constants, skip_cast_before_subview, cast_instead_of_subview, compose_subviews),
    format = "$source `` custom<Mixed>($offsets, $static_offsets) custom<Mixed>($sizes, $static_sizes) \
              custom<Mixed>($strides, $static_strides) attr-dict `:` type($source) `to` type($result)"
)]
pub struct SubViewOp {
    /// The whole.
    source: Operand<StridedMemRef>,
    /// The offsets that are not static.
    offsets: Vec<Operand<Index>>,
    /// The sizes that are not static.
    sizes: Vec<Operand<Index>>,
    /// The strides that are not static.
    strides: Vec<Operand<Index>>,
    /// The first index in each dimension, or [`DYNAMIC`].
    static_offsets: Property<Vec<i64>>,
    /// How many indices are taken in each dimension, or [`DYNAMIC`].
    static_sizes: Property<Vec<i64>>,
    /// The step from one to the next in each dimension, or [`DYNAMIC`].
    static_strides: Property<Vec<i64>>,
    /// The part.
    result: OpResult<MemRefType>,
}

impl SubViewOp {
    /// The dimension of the source that each one of the result is, if the op is valid.
    pub(crate) fn kept_dimensions(self, ir: &Ir) -> Option<Vec<usize>> {
        self.window(ir).kept_dimensions(ir, ranked(self.source(ir), ir), ranked(self.result(ir), ir))
    }

    fn check(self, ir: &Ir) -> Checked {
        let (window, source, result) = (self.window(ir), ranked(self.source(ir), ir), ranked(self.result(ir), ir));
        let rank = source.shape(ir).len();
        window.check([rank; 3])?;
        if window.kept_dimensions(ir, source, result).is_none() {
            // Where only the layout is wrong, the type that is shown drops the same dimensions.
            let kept = window.match_dimensions(result.shape(ir), |_, _| true).unwrap_or_else(|| (0..rank).collect());
            let wanted = window.type_in(ir, source, &kept).ok_or("needs a source with a strided layout")?;
            check_type(ir, "a result with the sizes, offset and strides of that part", wanted, result)?;
        }
        window.check_inside(source.shape(ir))
    }

    /// Replaces it by an equal subview whose source or window says more.
    fn refine(self, rewriter: &mut Rewriter<'_>, source: Value, window: Window) -> Rewrite {
        let (ir, whole): (&Ir, _) = (rewriter, ranked(source, rewriter));
        NoMatch::unless(window.check_inside(whole.shape(ir)).is_ok(), "it reaches outside its source")?;
        let kept = self.kept_dimensions(ir).ok_or("it is not valid")?;
        let ty = window.readable_type_in(ir, whole, &kept).ok_or("no type says which dimensions are dropped")?;
        self.rebuild(rewriter, source, window, ty)
    }

    fn takes_all(self, ir: &Ir) -> bool {
        let shape = ranked(self.source(ir), ir).shape(ir);
        self.window(ir).takes_all(shape) && ranked(self.result(ir), ir).shape(ir) == shape
    }
}

impl Fold for SubViewOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let source = self.source(ir);
        (source.ty(ir) == self.result(ir).ty(ir) && self.takes_all(ir)).then(|| Folded::to(source))?
    }
}

fn absorb_subview_constants(op: SubViewOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let window = op.window(rewriter).absorbed(rewriter).ok_or("no operand is a constant")?;
    op.refine(rewriter, op.source(rewriter), window)
}

fn skip_cast_before_subview(op: SubViewOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let source = uncast(op.source(rewriter), rewriter).ok_or("the source is no cast")?;
    op.refine(rewriter, source, op.window(rewriter))
}

fn cast_instead_of_subview(op: SubViewOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    NoMatch::unless(op.takes_all(rewriter), "it may leave something out")?;
    let (source, ty) = (op.source(rewriter), op.result(rewriter).ty(rewriter));
    may_stand_for(source.ty(rewriter), op, rewriter)?;
    rewriter.replace_with(op, super::CastOp::build(source, ty));
    Ok(())
}

/// A view of the source's buffer with a new offset, sizes and strides. Those of the source play no part.
#[op(
    "memref.reinterpret_cast",
    traits(Pure),
    implements(Verify, Fold, ValueNames, View),
    patterns(absorb_reinterpreted_constants, reinterpret_whole_source),
    format = "$source `to` `offset` `` `:` custom<Mixed>($offsets, $static_offsets) `` `,` \
              `sizes` `` `:` custom<Mixed>($sizes, $static_sizes) `` `,` \
              `strides` `` `:` custom<Mixed>($strides, $static_strides) \
              attr-dict `:` type($source) `to` type($result)"
)]
pub struct ReinterpretCastOp {
    /// Any view of the buffer.
    source: Operand<AnyMemRef>,
    /// The offset, unless it is static.
    offsets: Vec<Operand<Index>>,
    /// The sizes that are not static.
    sizes: Vec<Operand<Index>>,
    /// The strides that are not static.
    strides: Vec<Operand<Index>>,
    /// The one offset, or [`DYNAMIC`].
    static_offsets: Property<Vec<i64>>,
    /// The size of each dimension, or [`DYNAMIC`].
    static_sizes: Property<Vec<i64>>,
    /// The stride of each dimension, or [`DYNAMIC`].
    static_strides: Property<Vec<i64>>,
    /// The new view.
    result: OpResult<StridedMemRef>,
}

impl ReinterpretCastOp {
    fn check(self, ir: &Ir) -> Checked {
        let (window, result) = (self.window(ir), ranked(self.result(ir), ir));
        let (shape, layout) = (result.shape(ir), Strides::of(ir, result).ok_or("needs a strided result")?);
        window.check([1, shape.len(), shape.len()])?;
        let mut pairs =
            [&layout.offset].into_iter().chain(shape).chain(&layout.strides).zip(window.numbers.iter().flatten());
        if pairs.all(|(&stated, &given)| stated == given || stated == DYNAMIC) {
            return Ok(());
        }
        let wanted = self.type_with(ir, &window).ok_or("needs sizes that a memref can have")?;
        check_type(ir, "a result whose static offset, sizes and strides are those given", wanted, result)
    }

    /// The type of its result that says all that `window` does.
    fn type_with(self, ir: &Ir, window: &Window) -> Option<MemRefType> {
        let [offsets, sizes, strides] = &window.numbers;
        Strides { offset: offsets[0], strides: strides[..].into() }.memref(ir, sizes, ranked(self.result(ir), ir))
    }
}

impl Fold for ReinterpretCastOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let source = self.source(ir);
        if source.ty(ir) == self.result(ir).ty(ir) {
            let ty = ranked(source, ir);
            let layout = Strides::of(ir, ty)?;
            if layout.offset != DYNAMIC && dynamic_count(ty.shape(ir)) + dynamic_count(&layout.strides) == 0 {
                return Folded::to(source);
            }
        }
        let Some(inner) = source.defined_by::<Self>(ir) else { return skip_cast(self, ir, 0) };
        let origin = Some(inner.source(ir)).filter(|origin| origin.defined_by::<Self>(ir).is_none())?;
        Folded::in_place(move |rewriter| self.set_source(rewriter, origin))
    }
}

fn absorb_reinterpreted_constants(op: ReinterpretCastOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let window = op.window(rewriter).absorbed(rewriter).ok_or("no operand is a constant")?;
    let ty = op.type_with(rewriter, &window).ok_or("the sizes are not valid")?;
    op.rebuild(rewriter, op.source(rewriter), window, ty)
}

/// A view of some bytes as contiguous elements of any type.
#[op(
    "memref.view",
    traits(Pure),
    implements(Verify, Fold, ValueNames, View),
    patterns(absorb_view_sizes),
    format = "$source `[` $byte_shift `]` `` `[` $sizes `]` attr-dict `:` type($source) `to` type($result)"
)]
pub struct ViewOp {
    /// The bytes, in one dimension.
    source: Operand<MemRefType>,
    /// How many of them come before the first element.
    byte_shift: Operand<Index>,
    /// The size of each dimension that the type leaves open.
    sizes: Vec<Operand<Index>>,
    /// The elements.
    result: OpResult<MemRefType>,
}

impl Verify for ViewOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let (source, result) = (ranked(self.source(ir), ir), ranked(self.result(ir), ir));
        let is_bytes = source.shape(ir).len() == 1 && source.element_type(ir).is_signless(ir, 8);
        require!(is_bytes, "needs a source of i8 in one dimension, not {}", shown(ir, source))
            .and(check_identity_layout(source, ir))
            .and(check_identity_layout(result, ir))
            .and(check_same_space(source.into(), result.into(), ir))
            .and(check_sizes(result, ir, self.sizes(ir).len()))
            .map_err(|problem| self.error(ir, problem))
    }
}

impl Fold for ViewOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let source = self.source(ir);
        let is_unshifted = ir.int(self.byte_shift(ir)).is_some_and(|shift| shift.is_zero());
        if is_unshifted && self.sizes(ir).is_empty() && source.ty(ir) == self.result(ir).ty(ir) {
            return Folded::to(source);
        }
        super::skip_cast_if(self, ir, 0, |ty| has_identity_layout(ty.expect_cast(ir), ir))
    }
}

fn absorb_view_sizes(op: ViewOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let ty = ranked(op.result(ir), ir);
    let mut shape = ty.shape(ir).to_vec();
    let rest = absorb_constants(ir, &mut shape, op.sizes(ir), 0);
    NoMatch::unless(rest.len() < op.sizes(ir).len(), "no size is a constant")?;
    let ty = with_shape(ty, ir, &shape).ok_or("the sizes are not valid")?;
    let builder = ViewOp::build(op.source(ir), op.byte_shift(ir), rest, ty);
    replace_and_cast(rewriter, op, builder);
    Ok(())
}
