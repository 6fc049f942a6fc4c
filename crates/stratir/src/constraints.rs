//! Which types an operand or result may have: the `C` of `Operand<C>` and `OpResult<C>`.
//!
//! Every type handle, such as [`IndexType`], is a constraint too.

use std::marker::PhantomData;

use crate::builtin::{FloatType, IndexType, IntegerType, MemRefType, RankedTensorType, Signedness};
use crate::builtin::{UnrankedMemRefType, UnrankedTensorType, VectorType};
use crate::define::Bound;
use crate::num::FloatFormat;
use crate::text::{Parser, Printer};
use crate::{Context, Result, Type};

/// A set of types. [`type_constraint!`](crate::type_constraint) defines one from a predicate.
pub trait TypeConstraint: 'static {
    /// Makes the one type in the set, if there is only one. Formats and builders then need not give it.
    const ONLY: Option<fn(&Context) -> Type> = None;

    /// Completes "must be …" in an error.
    fn describe() -> String;

    /// Whether `ty` is in the set.
    fn accepts(ty: Type, context: &Context) -> bool;

    /// A set that holds this one, for those who cannot call [`accepts`](Self::accepts), such as a dialect's IRDL.
    fn bound(context: &Context) -> Bound {
        Self::ONLY.map_or(Bound::ANY, |only| Bound::exactly(only(context)))
    }

    /// Reads the type where a format has `type($field)`.
    fn parse(parser: &mut Parser<'_>) -> Result<Type> {
        parser.ty()
    }

    /// Writes the type where a format has `type($field)`.
    fn print(ty: Type, printer: &mut Printer<'_>) {
        printer.ty(ty);
    }
}

/// Defines [type constraints](crate::constraints::TypeConstraint) from predicates. `within` names a constraint that
/// holds all of the set, which is then its [bound](crate::constraints::TypeConstraint::bound).
///
/// ```
/// use stratir::{builtin::IntegerType, type_constraint};
///
/// type_constraint! {
///     /// Whole bytes.
///     pub Bytes = "an integer of whole bytes", |ty, context| {
///         ty.cast::<IntegerType>(context).is_some_and(|int| int.width(context) % 8 == 0)
///     }, within IntegerType;
/// }
/// ```
#[macro_export]
macro_rules! type_constraint {
    ($($(#[$doc:meta])* $visibility:vis $name:ident = $description:literal, $accepts:expr $(, only $only:expr)? $(, within $bound:ty)?;)*) => {$(
        $(#[$doc])*
        #[derive(Debug)]
        $visibility enum $name {}

        impl $crate::constraints::TypeConstraint for $name {
            $(const ONLY: Option<fn(&$crate::Context) -> $crate::Type> = Some($only);)?

            fn describe() -> String {
                $description.into()
            }

            $(fn bound(context: &$crate::Context) -> $crate::define::Bound {
                <$bound as $crate::constraints::TypeConstraint>::bound(context)
            })?

            #[inline]
            fn accepts(ty: $crate::Type, context: &$crate::Context) -> bool {
                let accepts: fn($crate::Type, &$crate::Context) -> bool = $accepts;
                accepts(ty, context)
            }
        }
    )*};
}

type_constraint! {
    /// Every type.
    pub AnyType = "any type", |_, _| true;
    /// An integer of any width and signedness.
    pub AnyInteger = "an integer", |ty, context| ty.is::<IntegerType>(context), within IntegerType;
    /// An integer that is neither `si` nor `ui`.
    pub SignlessInteger = "a signless integer", |ty, context| {
        ty.cast::<IntegerType>(context).is_some_and(|int| int.signedness(context) == Signedness::Signless)
    }, within IntegerType;
    /// A float of any format.
    pub AnyFloat = "a float", |ty, context| ty.is::<FloatType>(context), within FloatType;
    /// `index`.
    pub Index = "index", |ty, context| ty.is::<IndexType>(context), only |context| IndexType::new(context).into();
    /// `f32`.
    pub F32 = "f32", |ty, context| ty.float_format(context) == Some(FloatFormat::F32),
        only |context| FloatType::new(context, FloatFormat::F32).into();
    /// `f64`.
    pub F64 = "f64", |ty, context| ty.float_format(context) == Some(FloatFormat::F64),
        only |context| FloatType::new(context, FloatFormat::F64).into();
    /// A tensor, ranked or not.
    pub AnyTensor = "a tensor", |ty, context| ty.is::<RankedTensorType>(context) || ty.is::<UnrankedTensorType>(context),
        within Either<RankedTensorType, UnrankedTensorType>;
    /// A memref, ranked or not.
    pub AnyMemRef = "a memref", |ty, context| ty.is::<MemRefType>(context) || ty.is::<UnrankedMemRefType>(context),
        within Either<MemRefType, UnrankedMemRefType>;
}

/// The signless integer of `WIDTH` bits.
#[derive(Debug)]
pub enum Signless<const WIDTH: u32> {}

impl<const WIDTH: u32> TypeConstraint for Signless<WIDTH> {
    const ONLY: Option<fn(&Context) -> Type> = Some(|context| IntegerType::signless(context, WIDTH).into());

    fn describe() -> String {
        format!("i{WIDTH}")
    }

    fn accepts(ty: Type, context: &Context) -> bool {
        ty.is_signless(context, WIDTH)
    }
}

/// `i1`.
pub type I1 = Signless<1>;
/// `i8`.
pub type I8 = Signless<8>;
/// `i16`.
pub type I16 = Signless<16>;
/// `i32`.
pub type I32 = Signless<32>;
/// `i64`.
pub type I64 = Signless<64>;

/// A type that meets `A` or `B`.
#[derive(Debug)]
pub struct Either<A, B>(PhantomData<(A, B)>);

impl<A: TypeConstraint, B: TypeConstraint> TypeConstraint for Either<A, B> {
    fn describe() -> String {
        format!("{} or {}", A::describe(), B::describe())
    }

    fn accepts(ty: Type, context: &Context) -> bool {
        A::accepts(ty, context) || B::accepts(ty, context)
    }

    fn bound(context: &Context) -> Bound {
        A::bound(context).or(B::bound(context))
    }
}

/// A vector of any rank whose elements meet `C`.
#[derive(Debug)]
pub struct VectorOf<C>(PhantomData<C>);

impl<C: TypeConstraint> TypeConstraint for VectorOf<C> {
    fn describe() -> String {
        format!("a vector in which each element is {}", C::describe())
    }

    fn accepts(ty: Type, context: &Context) -> bool {
        ty.cast::<VectorType>(context).is_some_and(|vector| C::accepts(vector.element_type(context), context))
    }

    fn bound(context: &Context) -> Bound {
        VectorType::bound(context)
    }
}

/// A type that meets `C`, or a vector or tensor of it.
#[derive(Debug)]
pub struct Like<C>(PhantomData<C>);

impl<C: TypeConstraint> TypeConstraint for Like<C> {
    fn describe() -> String {
        format!("{}, or a vector or tensor of that", C::describe())
    }

    fn accepts(ty: Type, context: &Context) -> bool {
        C::accepts(ty, context) || ty.is_vector_or_tensor(context) && C::accepts(ty.element_or_self(context), context)
    }

    fn bound(context: &Context) -> Bound {
        Either::<C, Either<VectorType, AnyTensor>>::bound(context)
    }
}
