//! Layouts as an offset and a stride for each dimension.

use smallvec::{SmallVec, smallvec};
use stratir::affine::{AffineBinaryOp, AffineExpr, AffineExprKind};
use stratir::builtin::{AffineMapAttr, DYNAMIC, MemRefType, StridedLayoutAttr, UnrankedMemRefType};
use stratir::prelude::*;
use stratir::{type_constraint, with_stack};

type_constraint! {
    /// A ranked memref whose layout can be given by [`Strides`].
    pub StridedMemRef = "a ranked memref with a strided layout", |ty, context| {
        ty.cast::<MemRefType>(context).and_then(|memref| Strides::of(context, memref)).is_some()
    };
}

/// A sum that is [`DYNAMIC`] if a term is, or if it overflows.
pub(super) fn sum(a: i64, b: i64) -> i64 {
    if a == DYNAMIC || b == DYNAMIC { DYNAMIC } else { a.checked_add(b).unwrap_or(DYNAMIC) }
}

/// A product that is [`DYNAMIC`] if a factor is and the other is not 0, or if it overflows.
pub(super) fn product(a: i64, b: i64) -> i64 {
    a.checked_mul(b).unwrap_or(DYNAMIC)
}

/// Whether two numbers can turn out equal at run time.
pub(super) fn may_equal(a: i64, b: i64) -> bool {
    a == b || a == DYNAMIC || b == DYNAMIC
}

/// Whether the layout maps each index to itself, as `strided<[1]>` does too.
pub fn has_identity_layout(memref: MemRefType, context: &Context) -> bool {
    memref.layout(context).is_none_or(|layout| {
        let strided = layout.cast::<StridedLayoutAttr>(context);
        strided.is_some_and(|strided| strided.offset(context) == 0 && strided.strides(context) == [1])
    })
}

/// Where a memref's elements are: at the offset, plus each index times its stride. All are counted in elements, and
/// any may be [`DYNAMIC`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Strides {
    pub(super) offset: i64,
    pub(super) strides: SmallVec<[i64; 4]>,
}

impl Strides {
    /// Those of a memref, unless its layout is a map that is not linear.
    #[doc(alias = "getStridesAndOffset")]
    pub fn of(context: &Context, memref: MemRefType) -> Option<Self> {
        let shape = memref.shape(context);
        let mut found = Self { offset: 0, strides: smallvec![0; shape.len()] };
        let Some(layout) = memref.layout(context) else {
            let mut running = 1;
            for (stride, &size) in found.strides.iter_mut().zip(shape).rev() {
                *stride = running;
                running = if size > 0 { product(running, size) } else { DYNAMIC };
            }
            return Some(found);
        };
        if let Some(strided) = layout.cast::<StridedLayoutAttr>(context) {
            return Some(Self { offset: strided.offset(context), strides: strided.strides(context).into() });
        }
        let [expression] = layout.cast::<AffineMapAttr>(context)?.value(context).results() else { return None };
        found.add_term(expression, 1)?;
        Some(found)
    }

    /// Where the first element is.
    pub fn offset(&self) -> i64 {
        self.offset
    }

    /// The distance between neighbours in each dimension.
    pub fn strides(&self) -> &[i64] {
        &self.strides
    }

    fn add_term(&mut self, term: &AffineExpr, factor: i64) -> Option<()> {
        match term.kind() {
            AffineExprKind::Dim(dim) => {
                let stride = self.strides.get_mut(dim as usize)?;
                *stride = sum(*stride, factor);
            }
            AffineExprKind::Symbol(_) => self.offset = sum(self.offset, product(DYNAMIC, factor)),
            AffineExprKind::Constant(constant) => self.offset = sum(self.offset, product(constant, factor)),
            AffineExprKind::Binary(AffineBinaryOp::Add, left, right) => {
                with_stack(|| self.add_term(left, factor).and_then(|()| self.add_term(right, factor)))?;
            }
            AffineExprKind::Binary(AffineBinaryOp::Mul, left, right) => {
                let (inner, scale) = if right.is_symbolic_or_constant() { (left, right) } else { (right, left) };
                scale.is_symbolic_or_constant().then_some(())?;
                with_stack(|| self.add_term(inner, product(factor, scale.as_constant().unwrap_or(DYNAMIC))))?;
            }
            _ => return None,
        }
        Some(())
    }

    /// The memref of this shape with these strides, and the element type and memory space of `like`.
    pub(super) fn memref(&self, context: &Context, shape: &[i64], like: MemRefType) -> Option<MemRefType> {
        let layout = StridedLayoutAttr::new(context, self.strides.iter().copied(), self.offset);
        MemRefType::try_new(context, shape, like.element_type(context), Some(layout.into()), like.memory_space(context))
            .ok()
    }
}

/// The offset, the sizes and the strides of a strided memref, in that order.
pub(crate) fn numbers_of(context: &Context, memref: MemRefType) -> Vec<i64> {
    let Some(layout) = Strides::of(context, memref) else { return Vec::new() };
    [&[layout.offset], memref.shape(context), &layout.strides].concat()
}

/// The memory space of a memref, ranked or not.
pub fn space_of(ty: Type, context: &Context) -> Option<Attribute> {
    match ty.cast::<MemRefType>(context) {
        Some(memref) => memref.memory_space(context),
        None => ty.cast::<UnrankedMemRefType>(context)?.memory_space(context),
    }
}
