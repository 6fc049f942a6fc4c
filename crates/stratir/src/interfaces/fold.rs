//! Simplifying an op without creating another.

use std::ops::Deref;

use smallvec::SmallVec;

use crate::analysis::DataLayout;
use crate::builtin::{DenseElementsAttr, FloatAttr, IndexType, IntegerAttr};
use crate::num::{Float, Int};
use crate::traits::flag;
use crate::{Attribute, Ir, Op, Rewriter, Value, interface};

/// Finds a simpler form of an op. It only looks: [`Rewriter::fold`] applies what it finds.
#[interface(op)]
#[doc(alias = "foldHook", alias = "ConstFoldInterface")]
pub trait Fold {
    /// The simpler form, if there is one.
    fn fold(self, context: &FoldContext<'_>) -> Option<Folded>;
}

/// What one result of a folded op is equal to.
#[doc(alias = "OpFoldResult")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FoldResult {
    /// A value that already exists.
    Value(Value),
    /// A constant.
    Constant(Attribute),
}

impl From<Value> for FoldResult {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl<A: Into<Attribute>> From<A> for FoldResult {
    fn from(constant: A) -> Self {
        Self::Constant(constant.into())
    }
}

/// What a fold found: what the results are equal to, or an edit to the op itself.
#[must_use]
pub struct Folded(pub(crate) Outcome);

pub(crate) enum Outcome {
    Results(SmallVec<[FoldResult; 2]>),
    InPlace(Box<dyn FnOnce(&mut Rewriter<'_>)>),
}

impl Folded {
    /// The op's one result is this value or constant.
    #[inline]
    pub fn to(result: impl Into<FoldResult>) -> Option<Self> {
        let result = result.into();
        Some(Self(Outcome::Results(SmallVec::from_buf_and_len([result; 2], 1))))
    }

    /// Each of the op's results is the matching value or constant.
    #[inline]
    pub fn to_all(results: impl IntoIterator<Item = impl Into<FoldResult>>) -> Option<Self> {
        Some(Self(Outcome::Results(results.into_iter().map(Into::into).collect())))
    }

    /// The op stays, and `edit` simplifies its operands or properties.
    pub fn in_place(edit: impl FnOnce(&mut Rewriter<'_>) + 'static) -> Option<Self> {
        Some(Self(Outcome::InPlace(Box::new(edit))))
    }

    /// What the results are equal to, unless the fold is an edit in place.
    pub fn results(&self) -> Option<&[FoldResult]> {
        match &self.0 {
            Outcome::Results(results) => Some(results),
            Outcome::InPlace(_) => None,
        }
    }
}

impl std::fmt::Debug for Folded {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Folded").field(&self.results()).finish()
    }
}

/// The IR, and which values are known to be constant. It dereferences to the [`Ir`].
#[derive(Clone, Copy)]
pub struct FoldContext<'a> {
    ir: &'a Ir,
    assumed: Option<&'a dyn Fn(Value) -> Option<Attribute>>,
    sees_constant_ops: bool,
}

impl<'a> FoldContext<'a> {
    /// The constants are the results of constant ops.
    pub fn new(ir: &'a Ir) -> Self {
        Self { ir, assumed: None, sees_constant_ops: true }
    }

    /// No value is known to be constant.
    pub fn without_constants(ir: &'a Ir) -> Self {
        Self { sees_constant_ops: false, ..Self::new(ir) }
    }

    /// The constants are also those that `assumed` gives, as an analysis may know them.
    pub fn assuming(ir: &'a Ir, assumed: &'a dyn Fn(Value) -> Option<Attribute>) -> Self {
        Self { assumed: Some(assumed), ..Self::new(ir) }
    }

    /// The constant that `value` is known to be.
    ///
    /// An `index` attribute has 64 bits, of which a narrower target keeps the low ones. There it comes sign-extended
    /// from those, so equal indices are equal attributes, and their order is right. What depends on the width in other
    /// ways, such as an unsigned division, must ask [`DataLayout::index_width_at`].
    #[inline]
    pub fn constant(&self, value: Value) -> Option<Attribute> {
        let assumed = self.assumed.and_then(|assumed| assumed(value));
        let constant = assumed.or_else(|| self.sees_constant_ops.then(|| value.constant(self.ir))?)?;
        let is_index = value.ty(self.ir).element_or_self(self.ir).is::<IndexType>(self.ir);
        if is_index { self.index_on_target(value, constant) } else { Some(constant) }
    }

    fn index_on_target(&self, value: Value, constant: Attribute) -> Option<Attribute> {
        let ir = self.ir;
        let scalar = constant.cast::<IntegerAttr>(ir).map(|number| number.value(ir));
        // Most indices are the same on every target, which spares the search for this one.
        if scalar.and_then(Int::to_i64).is_some_and(|number| i8::try_from(number).is_ok()) {
            return Some(constant);
        }
        let place = value.defining_op(ir).or_else(|| Some(value.argument_of(ir)?.parent_op(ir)))?;
        let width = DataLayout::index_width_at(ir, place);
        let wrap = |number: &Int| number.trunc(width).sext(number.width());
        match (scalar, constant.cast::<DenseElementsAttr>(ir)) {
            _ if width == 0 || width >= u64::BITS => Some(constant),
            (Some(number), _) => Some(IntegerAttr::new(ir, IndexType::new(ir), wrap(number)).into()),
            (_, Some(dense)) => {
                let wrapped = DenseElementsAttr::from_ints(ir, dense.ty(ir), dense.bits(ir).map(|bits| wrap(&bits)));
                wrapped.ok().map(Into::into)
            }
            _ => Some(constant),
        }
    }

    /// The integer that `value`, or each of its elements, is known to be.
    pub fn int(&self, value: Value) -> Option<Int> {
        let (constant, ir) = (self.constant(value)?, self.ir);
        match constant.cast::<IntegerAttr>(ir) {
            Some(integer) => Some(integer.value(ir).clone()),
            None => constant.cast::<DenseElementsAttr>(ir).filter(|dense| dense.is_splat(ir))?.ints(ir)?.next(),
        }
    }

    /// The float that `value`, or each of its elements, is known to be.
    pub fn float(&self, value: Value) -> Option<Float> {
        let (constant, ir) = (self.constant(value)?, self.ir);
        match constant.cast::<FloatAttr>(ir) {
            Some(float) => Some(float.value(ir)),
            None => constant.cast::<DenseElementsAttr>(ir).filter(|dense| dense.is_splat(ir))?.floats(ir)?.next(),
        }
    }

    /// Asks `op` for a simpler form, by its own fold and then by its traits. The IR does not change.
    #[doc(alias = "check_fold")]
    #[track_caller]
    pub fn fold(&self, op: impl Into<Op>) -> Option<Folded> {
        let op = op.into();
        let info = op.info(self.ir);
        let own = info.interfaces.get::<AnyFold>(op).and_then(|op| op.fold(self));
        // In a graph region or an unreachable block, an op can be its own operand.
        let is_own_result =
            |result: &FoldResult| matches!(result, FoldResult::Value(value) if value.defining_op(self.ir) == Some(op));
        own.or_else(|| {
            info.has(flag::COMMUTATIVE | flag::IDEMPOTENT | flag::INVOLUTION).then(|| self.fold_by_traits(op))?
        })
        .filter(|folded| !folded.results().is_some_and(|results| results.iter().any(is_own_result)))
    }

    fn fold_by_traits(&self, op: Op) -> Option<Folded> {
        let (ir, operands) = (self.ir, op.operands(self.ir));
        let first = operands.get(0)?;
        let inner = first.defining_op(ir).filter(|inner| operands.len() == 1 && inner.has_same_header(ir, op));
        // An op that was loaded may be invalid while patterns change the types around it.
        let is_loaded = op.info(ir).definition.closures.is_some();
        let to = |value: Value| {
            Folded::to(Some(value).filter(|value| !is_loaded || value.ty(ir) == op.result_at(ir, 0).ty(ir))?)
        };
        if op.has(ir, flag::IDEMPOTENT) && (inner.is_some() || operands.len() == 2 && operands.get(1) == Some(first)) {
            return to(first);
        }
        if let Some(inner) = inner.filter(|_| op.has(ir, flag::INVOLUTION)) {
            return to(inner.operand(ir, 0));
        }
        // Its constraints may differ from one operand to the next.
        if is_loaded && operands.types().any(|ty| ty != first.ty(ir)) {
            return None;
        }
        let is_constant = |value: &Value| value.defining_op(ir).is_some_and(|op| op.has(ir, flag::CONSTANT));
        if !op.has(ir, flag::COMMUTATIVE) || operands.clone().is_sorted_by_key(|value| is_constant(&value)) {
            return None;
        }
        let (constants, mut sorted): (Vec<_>, Vec<_>) = operands.partition(is_constant);
        sorted.extend(constants);
        Folded::in_place(move |rewriter| rewriter.set_operands(op, sorted))
    }
}

impl Deref for FoldContext<'_> {
    type Target = Ir;

    #[inline]
    fn deref(&self) -> &Ir {
        self.ir
    }
}

impl Value {
    /// The constant that it is, if a [`ConstantLike`](crate::traits::ConstantLike) op defines it.
    #[doc(alias = "m_Constant")]
    #[inline]
    #[track_caller]
    pub fn constant(self, ir: &Ir) -> Option<Attribute> {
        let op = self.defining_op(ir)?;
        let info = op.info(ir);
        if !info.has(flag::CONSTANT) {
            return None;
        }
        match info.interfaces.get::<AnyFold>(op)?.fold(&FoldContext::new(ir))?.results()? {
            [FoldResult::Constant(constant)] => Some(*constant),
            _ => None,
        }
    }
}

impl std::fmt::Debug for FoldContext<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("FoldContext").finish_non_exhaustive()
    }
}
