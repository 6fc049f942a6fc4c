//! The functions of `math` whose results are exact, and the C library's names for them.

use super::Datum::{self, F32, F64, Int, Poison};
use super::arithmetic::signed;

/// A function of floats. There is nothing if it is unknown.
pub(super) fn of_floats(name: &str, inputs: &[Datum]) -> Option<Datum> {
    let unary = |value: f64| match name {
        "absf" | "fabs" => Some(value.abs()),
        "sqrt" => Some(value.sqrt()),
        "floor" => Some(value.floor()),
        "ceil" => Some(value.ceil()),
        "trunc" => Some(value.trunc()),
        "round" => Some(value.round()),
        "roundeven" | "nearbyint" | "rint" => Some(value.round_ties_even()),
        _ => None,
    };
    match (name, inputs) {
        _ if inputs.contains(&Poison) => {
            (name == "fma" || name == "copysign" || unary(0.0).is_some()).then_some(Poison)
        }
        ("fma", [F32(a), F32(b), F32(c)]) => Some(F32(a.mul_add(*b, *c))),
        ("fma", [F64(a), F64(b), F64(c)]) => Some(F64(a.mul_add(*b, *c))),
        ("copysign", [F32(a), F32(b)]) => Some(F32(a.copysign(*b))),
        ("copysign", [F64(a), F64(b)]) => Some(F64(a.copysign(*b))),
        (_, [F32(value)]) => unary((*value).into()).map(|result| F32(result as f32)),
        (_, [F64(value)]) => unary(*value).map(F64),
        _ => None,
    }
}

/// A function of an integer.
pub(super) fn of_integer(name: &str, bits: u128, width: u32) -> Option<Datum> {
    match name {
        "absi" => Some(Datum::int(signed(bits, width).wrapping_abs(), width)),
        "ctpop" => Some(Int(bits.count_ones().into())),
        "ctlz" => Some(Int((bits.leading_zeros() - (u128::BITS - width)).into())),
        "cttz" => Some(Int(bits.trailing_zeros().min(width).into())),
        _ => None,
    }
}

/// A function of the C library, whose name ends in `f` if it is for `f32`.
pub(super) fn of_library(name: &str, inputs: &[Datum]) -> Option<Datum> {
    let (stem, is_single) = name.strip_suffix('f').map_or((name, false), |stem| (stem, true));
    let suits = |input: &Datum| *input == Poison || matches!(input, F32(_)) == is_single;
    of_floats(stem, inputs).filter(|_| inputs.iter().all(suits))
}
