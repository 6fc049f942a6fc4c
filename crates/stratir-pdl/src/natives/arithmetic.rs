//! The stock functions on numbers. They take scalars, and vectors or tensors one element at a time.

use stratir::builtin::IndexType;
use stratir::elementwise::{Elements, scalar_type};
use stratir::num::{Cast, FloatComparison, FloatOp, Int, IntComparison, IntOp, Scalar};
use stratir::prelude::*;

use super::Natives;

/// The fewest bits that an `index` has on a target.
const NARROWEST_INDEX: u32 = 32;

const NOT_INTEGERS: &str = "it needs integers";

/// For each function of two numbers: what it is on signed integers, on unsigned ones, and on floats.
const BINARY: [(&str, IntOp, IntOp, Option<FloatOp>); 9] = [
    ("add", IntOp::Add, IntOp::Add, Some(FloatOp::Add)),
    ("sub", IntOp::Sub, IntOp::Sub, Some(FloatOp::Sub)),
    ("mul", IntOp::Mul, IntOp::Mul, Some(FloatOp::Mul)),
    ("div", IntOp::SDiv, IntOp::UDiv, Some(FloatOp::Div)),
    ("rem", IntOp::SRem, IntOp::URem, Some(FloatOp::Rem)),
    ("and", IntOp::And, IntOp::And, None),
    ("or", IntOp::Or, IntOp::Or, None),
    ("xor", IntOp::Xor, IntOp::Xor, None),
    ("shl", IntOp::Shl, IntOp::Shl, None),
];

pub(super) fn add_to(natives: &mut Natives) {
    for (name, signed, unsigned, float) in BINARY {
        natives.constraint(name, move |ir, (a, b): (Attribute, Attribute)| {
            let (a, b) = Numbers::pair(ir, a, b)?;
            if signed != unsigned {
                a.check_fits_every_index(ir).and(b.check_fits_every_index(ir))?;
            }
            let int = if a.is_unsigned(ir) { unsigned } else { signed };
            a.map(ir, &b, a.ty, |a, b| match (a, b) {
                (&Scalar::Float(a), &Scalar::Float(b)) => Ok(Scalar::Float(float.ok_or(NOT_INTEGERS)?.compute(a, b))),
                _ => Ok(Scalar::Int(int.compute(&a.bits(), &b.bits()).map_err(|_| "the result is not defined")?)),
            })
        });
    }
    natives.constraint("neg", negate).constraint("log2", log2).constraint("cast", cast).constraint("less", less);
}

fn negate(ir: &Ir, a: Attribute) -> Result<Attribute, NoMatch> {
    let a = Numbers::of(ir, a)?;
    a.map(ir, &a, a.ty, |a, _| match a {
        Scalar::Float(a) => Ok(Scalar::Float(a.neg())),
        _ => Ok(Scalar::Int(a.bits().wrapping_neg())),
    })
}

fn log2(ir: &Ir, a: Attribute) -> Result<Attribute, NoMatch> {
    let a = Numbers::of(ir, a)?;
    a.check_fits_every_index(ir)?;
    let is_unsigned = a.is_unsigned(ir);
    a.map(ir, &a, a.ty, |a, _| match a {
        Scalar::Int(a) if a.is_power_of_two() && (is_unsigned || !a.is_negative()) => {
            Ok(Scalar::Int(Int::from_u64(a.width(), a.trailing_zeros().into())))
        }
        _ => NoMatch::because("it is no integer that is a power of two"),
    })
}

fn cast(ir: &Ir, (a, ty): (Attribute, Type)) -> Result<Attribute, NoMatch> {
    let (a, element) = (Numbers::of(ir, a)?, ty.element_or_self(ir));
    a.check_fits_every_index(ir)?;
    // A scalar may become a splat.
    let shape = a.ty.ranked_shape(ir);
    NoMatch::unless(shape.is_none() || shape == ty.ranked_shape(ir), "the shapes differ")?;
    let to = scalar_type(ir, element).ok_or("the type is not that of a number")?;
    let is_from_float = a.ty.element_or_self(ir).float_format(ir).is_some();
    let is_unsigned = if is_from_float { element.is_unsigned(ir) } else { a.is_unsigned(ir) };
    let cast = if is_unsigned { Cast::Unsigned } else { Cast::Signed };
    a.map(ir, &a, ty, |a, _| Ok(cast.compute(a, to).map_err(|_| "the number does not fit")?))
}

fn less(ir: &Ir, (a, b): (Attribute, Attribute)) -> Rewrite {
    let (a, b) = Numbers::pair(ir, a, b)?;
    a.check_fits_every_index(ir).and(b.check_fits_every_index(ir))?;
    let comparison = if a.is_unsigned(ir) { IntComparison::Ult } else { IntComparison::Slt };
    let is_less = |pair: (&Scalar, &Scalar)| match pair {
        (&Scalar::Float(a), &Scalar::Float(b)) => FloatComparison::Olt.holds(a, b),
        (a, b) => comparison.holds(&a.bits(), &b.bits()),
    };
    NoMatch::unless(a.zip(&b).all(is_less), "it is not less")
}

/// A constant that is made of integers or floats.
struct Numbers {
    ty: Type,
    elements: Elements<Scalar>,
}

impl Numbers {
    fn of(context: &Context, constant: Attribute) -> Result<Self, NoMatch> {
        let read = constant.ty(context).zip(Elements::from_attribute(context, constant));
        let (ty, elements) = read.ok_or("an argument is not a number")?;
        Ok(Self { ty, elements })
    }

    fn pair(context: &Context, a: Attribute, b: Attribute) -> Result<(Self, Self), NoMatch> {
        let (a, b) = (Self::of(context, a)?, Self::of(context, b)?);
        NoMatch::unless(a.ty == b.ty, "the numbers have different types")?;
        Ok((a, b))
    }

    fn is_unsigned(&self, context: &Context) -> bool {
        self.ty.element_or_self(context).is_unsigned(context)
    }

    /// An `index` attribute has 64 bits, of which a target may drop the upper half. What looks at the upper bits could
    /// then give another result there.
    fn check_fits_every_index(&self, context: &Context) -> Rewrite {
        let fits = |number: &Scalar| number.bits().significant_bits() <= NARROWEST_INDEX;
        let is_index = self.ty.element_or_self(context).is::<IndexType>(context);
        NoMatch::unless(!is_index || self.elements.stored().iter().all(fits), "an index does not fit in 32 bits")
    }

    /// The elements of two constants of one type, side by side. Two splats give one pair.
    fn zip<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (&'a Scalar, &'a Scalar)> {
        let count = self.elements.stored().len().max(other.elements.stored().len());
        (0..count).filter_map(|index| self.elements.get(index).zip(other.elements.get(index)))
    }

    /// The constant of the type `ty` that holds what `compute` gives for each pair of elements.
    fn map(
        &self,
        context: &Context,
        other: &Self,
        ty: Type,
        compute: impl Fn(&Scalar, &Scalar) -> Result<Scalar, NoMatch>,
    ) -> Result<Attribute, NoMatch> {
        let mut results = self.zip(other).map(|(a, b)| compute(a, b)).collect::<Result<Vec<_>, _>>()?;
        let results = if results.len() == 1 { Elements::Same(results.remove(0)) } else { Elements::Each(results) };
        Ok(results.into_attribute(context, ty).ok_or("no constant can have the type of the result")?)
    }
}
