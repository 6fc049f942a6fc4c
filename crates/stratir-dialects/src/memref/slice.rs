//! Views that are given by offsets, sizes and strides.

use stratir::builtin::{DYNAMIC, MemRefType};
use stratir::prelude::*;

use super::cast::check_cast;
use super::strides::{has_identity_layout, product, sum};
use super::{StridedMemRef, Strides, absorb_constants, check_same_element, check_same_space, dynamic_count};
use super::{parse_mixed, print_mixed, ranked, replace_and_cast, require, result_names, skip_cast, uncast};
use super::{views, with_shape};

/// The offsets, sizes and strides of a view. Each [`DYNAMIC`] among the numbers stands for the next value.
struct Window {
    numbers: [Vec<i64>; 3],
    values: [Vec<Value>; 3],
}

impl Window {
    fn check(&self, lengths: [usize; 3]) -> Result<(), &'static str> {
        for ((numbers, values), length) in self.numbers.iter().zip(&self.values).zip(lengths) {
            require(numbers.len() == length, "has the wrong number of offsets, sizes or strides for the rank")?;
            require(
                dynamic_count(numbers) == values.len(),
                "needs one operand for each dynamic offset, size and stride",
            )?;
        }
        let is_valid = self.numbers[..2].iter().flatten().all(|&number| number >= 0 || number == DYNAMIC);
        require(is_valid, "cannot have a negative offset or size")
    }

    /// The layout of this part of `source`, with all its dimensions.
    fn strides_in(&self, context: &Context, source: MemRefType) -> Option<Strides> {
        let (mut layout, [offsets, _, steps]) = (Strides::of(context, source)?, &self.numbers);
        for ((stride, &offset), &step) in layout.strides.iter_mut().zip(offsets).zip(steps) {
            layout.offset = sum(layout.offset, product(offset, *stride));
            *stride = product(*stride, step);
        }
        Some(layout)
    }

    fn may_be_inside(&self, shape: &[i64]) -> bool {
        let [offsets, sizes, steps] = &self.numbers;
        shape.iter().enumerate().filter(|&(_, &bound)| bound != DYNAMIC).all(|(dim, &bound)| {
            let last = sum(offsets[dim], product(sum(sizes[dim], -1), steps[dim]));
            offsets[dim] < bound && last < bound
        })
    }

    /// Which dimensions `result` keeps. It may leave out those of size 1.
    fn kept_dimensions(&self, context: &Context, full: &Strides, result: MemRefType) -> Option<Vec<usize>> {
        let layout = Strides::of(context, result).filter(|layout| layout.offset == full.offset)?;
        let mut wanted = result.shape(context).iter().zip(&layout.strides).peekable();
        let mut kept = Vec::new();
        for (dim, pair) in self.numbers[1].iter().zip(&full.strides).enumerate() {
            match wanted.next_if_eq(&pair) {
                Some(_) => kept.push(dim),
                None => (*pair.0 == 1).then_some(())?,
            }
        }
        wanted.next().is_none().then_some(kept)
    }
}

macro_rules! windowed {
    ($($op:ident),*) => {$(
        impl $op {
            fn window(self, ir: &Ir) -> Window {
                let numbers = [self.static_offsets(ir), self.static_sizes(ir), self.static_strides(ir)];
                Window { numbers, values: [self.offsets(ir), self.sizes(ir), self.strides(ir)].map(|values| values.to_vec()) }
            }

            /// The window with its constant operands as numbers, if it has any.
            fn absorbed_window(self, ir: &Ir) -> Option<Window> {
                let Window { numbers: [mut offsets, mut sizes, mut strides], values: old } = self.window(ir);
                let values = [
                    absorb_constants(ir, &mut offsets, self.offsets(ir), 0),
                    absorb_constants(ir, &mut sizes, self.sizes(ir), 0),
                    absorb_constants(ir, &mut strides, self.strides(ir), DYNAMIC + 1),
                ];
                (values != old).then_some(Window { numbers: [offsets, sizes, strides], values })
            }

            /// Replaces it by another of its kind, if the type of that can be cast to its own.
            fn rebuild(self, rewriter: &mut Rewriter<'_>, source: Value, window: Window, ty: MemRefType) -> Rewrite {
                check_cast(ty.into(), self.result(rewriter).ty(rewriter), rewriter)?;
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
    patterns(absorb_subview_constants, skip_cast_before_subview, cast_instead_of_subview),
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
    fn kept_dimensions(self, ir: &Ir, window: &Window) -> Option<Vec<usize>> {
        window.kept_dimensions(ir, &window.strides_in(ir, ranked(self.source(ir), ir))?, ranked(self.result(ir), ir))
    }

    fn check(self, ir: &Ir) -> Result<(), &'static str> {
        let (window, shape) = (self.window(ir), ranked(self.source(ir), ir).shape(ir));
        window.check([shape.len(); 3])?;
        self.kept_dimensions(ir, &window).ok_or("needs a result with the sizes, offset and strides of that part")?;
        require(window.may_be_inside(shape), "reaches outside its source")
    }

    /// Replaces it by an equal subview whose source or window says more.
    fn refine(self, rewriter: &mut Rewriter<'_>, source: Value, window: Window) -> Rewrite {
        let (ir, whole): (&Ir, _) = (rewriter, ranked(source, rewriter));
        NoMatch::unless(window.may_be_inside(whole.shape(ir)), "it reaches outside its source")?;
        let kept = self.kept_dimensions(ir, &self.window(ir)).ok_or("it is not valid")?;
        let full = window.strides_in(ir, whole).ok_or("the source is not strided")?;
        let shape: Vec<_> = kept.iter().map(|&dim| window.numbers[1][dim]).collect();
        let layout = Strides { strides: kept.iter().map(|&dim| full.strides[dim]).collect(), ..full };
        let ty = layout.memref(ir, &shape, whole).ok_or("the sizes are not valid")?;
        self.rebuild(rewriter, source, window, ty)
    }

    fn takes_all(self, ir: &Ir) -> bool {
        let shape = ranked(self.source(ir), ir).shape(ir);
        self.operands(ir).len() == 1
            && self.static_sizes(ir) == shape
            && ranked(self.result(ir), ir).shape(ir) == shape
            && self.static_offsets(ir).iter().all(|&offset| offset == 0)
            && self.static_strides(ir).iter().all(|&step| step == 1)
    }
}

impl Fold for SubViewOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let source = self.source(ir);
        (source.ty(ir) == self.result(ir).ty(ir) && self.takes_all(ir)).then(|| Folded::to(source))?
    }
}

fn absorb_subview_constants(op: SubViewOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let window = op.absorbed_window(rewriter).ok_or("no operand is a constant")?;
    op.refine(rewriter, op.source(rewriter), window)
}

fn skip_cast_before_subview(op: SubViewOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let source = uncast(op.source(rewriter), rewriter).ok_or("the source is no cast")?;
    op.refine(rewriter, source, op.window(rewriter))
}

fn cast_instead_of_subview(op: SubViewOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    NoMatch::unless(op.takes_all(rewriter), "it may leave something out")?;
    let (source, ty) = (op.source(rewriter), op.result(rewriter).ty(rewriter));
    check_cast(source.ty(rewriter), ty, rewriter)?;
    rewriter.replace_with(op, super::CastOp::build(source, ty));
    Ok(())
}

/// A view of the source's buffer with a new offset, sizes and strides. Those of the source play no part.
#[op(
    "memref.reinterpret_cast",
    traits(Pure),
    implements(Verify, Fold, ValueNames, View),
    patterns(absorb_reinterpreted_constants),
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
    fn check(self, ir: &Ir) -> Result<(), &'static str> {
        let (window, result) = (self.window(ir), ranked(self.result(ir), ir));
        let (shape, layout) = (result.shape(ir), Strides::of(ir, result).ok_or("needs a strided result")?);
        window.check([1, shape.len(), shape.len()])?;
        let mut pairs =
            [&layout.offset].into_iter().chain(shape).chain(&layout.strides).zip(window.numbers.iter().flatten());
        let agree = pairs.all(|(&stated, &given)| stated == given || stated == DYNAMIC);
        require(agree, "needs a result whose static offset, sizes and strides are those given")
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
    let window = op.absorbed_window(rewriter).ok_or("no operand is a constant")?;
    let [offsets, sizes, strides] = &window.numbers;
    let layout = Strides { offset: offsets[0], strides: strides[..].into() };
    let ty = layout.memref(rewriter, sizes, ranked(op.result(rewriter), rewriter)).ok_or("the sizes are not valid")?;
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
        let is_plain = has_identity_layout(source, ir) && has_identity_layout(result, ir);
        require(is_bytes, "needs a source of i8 in one dimension")
            .and(require(is_plain, "needs memrefs with the identity layout"))
            .and(check_same_space(source.into(), result.into(), ir))
            .and(require(self.sizes(ir).len() == dynamic_count(result.shape(ir)), "needs one size for each `?`"))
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
        super::skip_cast_if(self, ir, 0, |ty| has_identity_layout(MemRefType::from_unchecked(ty), ir))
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
