//! Recognising a value that several ops compute, in any dialect.
//!
//! A [`Matcher`] describes a value. It gives back its typed *captures*: for an op, the op and those of its operands.
//!
//! ```
//! use stratir::matchers::*;
//! # use stratir::{builtin::IntegerAttr, prelude::*};
//! # #[op("m.const", traits(Pure, ConstantLike), implements(Fold), format = "attr-dict $value")]
//! # pub struct ConstOp { value: Property<IntegerAttr>, result: OpResult<I32> }
//! # impl Fold for ConstOp { fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> { Folded::to(self.value(ir)) } }
//! # #[op("m.mul", traits(Pure, Commutative), format = "$lhs `,` $rhs attr-dict")]
//! # pub struct MulOp { lhs: Operand<I32>, rhs: Operand<I32>, result: OpResult<I32> }
//! # struct M;
//! # impl Dialect for M { const NAME: &str = "m"; fn register(all: &mut Registry<'_>) { register!(all, [ConstOp, MulOp]) } }
//! # let mut context = Context::new();
//! # context.register::<M>();
//! # let mut ir = Ir::new(context);
//! let module = ir.parse("%x = unrealized_conversion_cast to i32  %8 = m.const 8 : i32  %y = m.mul %8, %x")?;
//! let product = module.walk_of::<MulOp>(&ir).next().unwrap().result(&ir);
//!
//! // `x * 2^k`. The op is commutative, so the constant may be on either side.
//! let (mul, x, k) = MulOp::binary(any(), power_of_two()).find(&ir, product).unwrap();
//! assert_eq!((x, k), (mul.rhs(&ir), 3));
//!
//! let square = MulOp::binary(any(), any()).filter(|(_, a, b)| a == b);
//! assert!(square.find(&ir, product).is_none());
//! # Ok::<(), Diagnostic>(())
//! ```

use crate::interfaces::FoldContext;
use crate::num::{Float, Int};
use crate::traits::flag;
use crate::{Attribute, Ir, Op, OpHandle, Value};

/// A description of a value. The functions of this module and of [`OpMatchers`] make them.
#[doc(alias = "matchPattern")]
pub trait Matcher: Sized {
    /// What a match gives back.
    type Captures: Clone;

    /// Offers each way in which `value` matches to `accept`, until that returns true. Returns whether it did.
    #[doc(hidden)]
    fn search(&self, ir: &FoldContext<'_>, value: Value, accept: Accept<'_, Self::Captures>) -> bool;

    /// The captures, if `value` matches.
    #[track_caller]
    fn find(&self, ir: &Ir, value: Value) -> Option<Self::Captures> {
        self.find_in_fold(&FoldContext::new(ir), value)
    }

    /// As [`Self::find`], but the constants are those that the fold is given.
    #[track_caller]
    fn find_in_fold(&self, ir: &FoldContext<'_>, value: Value) -> Option<Self::Captures> {
        let mut found = None;
        self.search(ir, value, &mut |captures| found.replace(captures).is_none());
        found
    }

    /// Matches only where the captures pass `test`. If they do not, the other orders of commutative operands are tried.
    fn filter(self, test: impl Fn(&Self::Captures) -> bool) -> impl Matcher<Captures = Self::Captures> {
        searching(move |ir, value, accept| self.search(ir, value, &mut |captures| test(&captures) && accept(captures)))
    }

    /// Captures what `change` makes of the captures.
    fn map<C: Clone>(self, change: impl Fn(Self::Captures) -> C) -> impl Matcher<Captures = C> {
        searching(move |ir, value, accept| self.search(ir, value, &mut |captures| accept(change(captures))))
    }

    /// Matches what this does, or else what `other` does.
    fn or(self, other: impl Matcher<Captures = Self::Captures>) -> impl Matcher<Captures = Self::Captures> {
        searching(move |ir, value, accept| self.search(ir, value, accept) || other.search(ir, value, accept))
    }

    /// Matches only a value that has one use.
    fn one_use(self) -> impl Matcher<Captures = Self::Captures> {
        searching(move |ir, value, accept| value.has_one_use(ir) && self.search(ir, value, accept))
    }
}

type Accept<'a, C> = &'a mut dyn FnMut(C) -> bool;

struct Search<C, F>(F, std::marker::PhantomData<fn() -> C>);

impl<C: Clone, F: Fn(&FoldContext<'_>, Value, Accept<'_, C>) -> bool> Matcher for Search<C, F> {
    type Captures = C;

    #[inline]
    fn search(&self, ir: &FoldContext<'_>, value: Value, accept: Accept<'_, C>) -> bool {
        self.0(ir, value, accept)
    }
}

fn searching<C: Clone>(search: impl Fn(&FoldContext<'_>, Value, Accept<'_, C>) -> bool) -> impl Matcher<Captures = C> {
    Search(search, std::marker::PhantomData)
}

/// Matchers of the one result of an op of this type. Every op's handle has them.
///
/// An op that is its own operand, as it can be in unreachable code, does not match.
#[doc(alias = "m_Op")]
pub trait OpMatchers: OpHandle {
    /// The op, with any operands.
    fn any() -> impl Matcher<Captures = Self> {
        satisfying(|ir, value| definer::<Self>(ir, value))
    }

    /// The op, with one operand.
    fn unary<A: Matcher>(input: A) -> impl Matcher<Captures = (Self, A::Captures)> {
        searching(move |ir, value, accept| {
            with_operands(ir, value).is_some_and(|(op, [a])| input.search(ir, a, &mut |a| accept((op, a))))
        })
    }

    /// The op, with two operands. If it is [`Commutative`](crate::traits::Commutative), they may be in either order.
    fn binary<A: Matcher, B: Matcher>(lhs: A, rhs: B) -> impl Matcher<Captures = (Self, A::Captures, B::Captures)> {
        searching(move |ir, value, accept| {
            let Some((op, [a, b])) = with_operands::<Self, 2>(ir, value) else { return false };
            let mut in_order =
                |a, b| lhs.search(ir, a, &mut |a| rhs.search(ir, b, &mut |b| accept((op, a.clone(), b))));
            in_order(a, b) || a != b && op.into().has(ir, flag::COMMUTATIVE) && in_order(b, a)
        })
    }

    /// The op, with three operands in this order.
    #[allow(clippy::type_complexity)]
    fn ternary<A: Matcher, B: Matcher, C: Matcher>(
        first: A,
        second: B,
        third: C,
    ) -> impl Matcher<Captures = (Self, A::Captures, B::Captures, C::Captures)> {
        searching(move |ir, value, accept| {
            let Some((op, [a, b, c])) = with_operands(ir, value) else { return false };
            first.search(ir, a, &mut |a| {
                second.search(ir, b, &mut |b| third.search(ir, c, &mut |c| accept((op, a.clone(), b.clone(), c))))
            })
        })
    }
}

impl<T: OpHandle> OpMatchers for T {}

fn definer<T: OpHandle>(ir: &Ir, value: Value) -> Option<T> {
    let is_plain = |op: Op| op.results(ir).len() == 1 && op.operands(ir).all(|operand| operand != value);
    value.defined_by::<T>(ir).filter(|&op| is_plain(op.into()))
}

fn with_operands<T: OpHandle, const N: usize>(ir: &Ir, value: Value) -> Option<(T, [Value; N])> {
    let (typed, op) = definer::<T>(ir, value).map(|op| (op, op.into()))?;
    (op.operands(ir).len() == N).then(|| (typed, std::array::from_fn(|index| op.operand(ir, index))))
}

/// A value for which `capture` gives something.
pub fn satisfying<C: Clone>(capture: impl Fn(&FoldContext<'_>, Value) -> Option<C>) -> impl Matcher<Captures = C> {
    searching(move |ir, value, accept| capture(ir, value).is_some_and(accept))
}

/// Any value.
#[doc(alias = "m_Any")]
pub fn any() -> impl Matcher<Captures = Value> {
    satisfying(|_, value| Some(value))
}

/// Just this value.
#[doc(alias = "m_Val")]
pub fn exactly(wanted: Value) -> impl Matcher<Captures = Value> {
    any().filter(move |&value| value == wanted)
}

/// Any constant.
#[doc(alias = "m_Constant")]
pub fn constant() -> impl Matcher<Captures = Attribute> {
    satisfying(|ir, value| ir.constant(value))
}

/// A constant integer, or a splat of one.
#[doc(alias = "m_ConstantInt")]
pub fn int() -> impl Matcher<Captures = Int> {
    satisfying(|ir, value| ir.int(value))
}

/// A constant float, or a splat of one.
#[doc(alias = "m_ConstantFloat")]
pub fn float() -> impl Matcher<Captures = Float> {
    satisfying(|ir, value| ir.float(value))
}

fn int_that(test: fn(&Int) -> bool) -> impl Matcher<Captures = Value> {
    satisfying(move |ir, value| test(&ir.int(value)?).then_some(value))
}

/// The integer 0, or a splat of it.
#[doc(alias = "m_Zero")]
pub fn zero() -> impl Matcher<Captures = Value> {
    int_that(Int::is_zero)
}

/// The integer 1, or a splat of it.
#[doc(alias = "m_One")]
pub fn one() -> impl Matcher<Captures = Value> {
    int_that(Int::is_one)
}

/// The integer with every bit set, which is -1, or a splat of it.
pub fn all_ones() -> impl Matcher<Captures = Value> {
    int_that(Int::is_all_ones)
}

/// An integer with one bit set, which may be the sign, or a splat of one. It captures the exponent.
pub fn power_of_two() -> impl Matcher<Captures = u32> {
    int().filter(Int::is_power_of_two).map(|power| power.trailing_zeros())
}
