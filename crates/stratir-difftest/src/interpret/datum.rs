//! What values and variables hold, and when one may stand for another.

use std::fmt;

use super::View;

/// What an SSA value or a variable holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    /// A scalar or pointer that any other may replace.
    Poison,
    /// An integer or index, extended with zeros.
    Int(u128),
    /// An `f32`.
    F32(f32),
    /// An `f64`.
    F64(f64),
    /// The elements of a struct, an array or a vector.
    Aggregate(Vec<Datum>),
    /// A pointer.
    Pointer(Pointer),
    /// A memref.
    View(View),
}

/// A variable, and the indices that lead to a part of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Pointer {
    pub(super) variable: usize,
    pub(super) path: Vec<u128>,
}

impl Datum {
    /// The low `width` bits of `value`, for a width of 1 to 128.
    pub fn int(value: i128, width: u32) -> Self {
        Self::Int(value as u128 & (u128::MAX >> (128 - width)))
    }

    /// Whether a pass may turn `original` into this. Any NaN may stand for another.
    pub fn refines(&self, original: &Self) -> bool {
        match (self, original) {
            (_, Self::Poison) => true,
            (Self::F32(new), Self::F32(old)) => new.to_bits() == old.to_bits() || new.is_nan() && old.is_nan(),
            (Self::F64(new), Self::F64(old)) => new.to_bits() == old.to_bits() || new.is_nan() && old.is_nan(),
            (Self::Aggregate(new), Self::Aggregate(old)) => departure("element", new, old).is_none(),
            _ => self == original,
        }
    }
}

/// All that can be seen of a run that ends.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub(super) results: Vec<Datum>,
    pub(super) observed: Vec<Datum>,
    /// How many buffers were not freed.
    pub(super) leaks: usize,
}

impl Outcome {
    /// What the function returned.
    pub fn results(&self) -> &[Datum] {
        &self.results
    }

    /// The arguments of the calls to functions without a body, in order.
    pub fn observed(&self) -> &[Datum] {
        &self.observed
    }

    /// Says where this fails to [refine](Datum::refines) `original`, if it does.
    pub fn departure_from(&self, original: &Self) -> Option<String> {
        departure("observation", &self.observed, &original.observed)
            .or_else(|| departure("result", &self.results, &original.results))
            .or_else(|| (self.leaks > original.leaks).then(|| "a buffer is no longer freed".into()))
    }
}

fn departure(noun: &str, new: &[Datum], old: &[Datum]) -> Option<String> {
    match new.iter().zip(old).position(|(new, old)| !new.refines(old)) {
        Some(at) => Some(format!("{noun} {at} is {:?} instead of {:?}", new[at], old[at])),
        None => (new.len() != old.len()).then(|| format!("there are {} {noun}s instead of {}", new.len(), old.len())),
    }
}

/// Why a run has no outcome.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The program does this, whose behaviour is undefined.
    Undefined(&'static str),
    /// It runs too many ops, or its calls and regions nest too deeply.
    OutOfFuel,
    /// The interpreter does not know this op, type or attribute.
    Unsupported(String),
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Undefined(what) => write!(f, "the behaviour is undefined: {what}"),
            Self::OutOfFuel => f.write_str("the program does not end"),
            Self::Unsupported(what) => write!(f, "the interpreter does not know {what}"),
        }
    }
}

impl std::error::Error for Stop {}
