//! What the verifiers share. A check gives the rest of a sentence that starts with the op's name.

use stratir::builtin::{DYNAMIC, MemRefType};
use stratir::prelude::*;

use super::strides::has_identity_layout;
use super::{dynamic_count, ranked, space_of};

/// The outcome of a check.
pub type Checked = Result<(), String>;

/// `Ok` if the condition holds. Otherwise the message, which is only then formatted.
#[doc(hidden)]
#[macro_export]
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if $condition { Ok(()) } else { Err(format!($($message)+)) }
    };
}

pub(crate) use crate::require;

/// A type, for a message.
pub fn shown(context: &Context, ty: impl Into<Type>) -> String {
    ty.into().display(context).to_string()
}

/// A number as a type shows it.
pub(super) fn shown_number(number: i64) -> String {
    if number == DYNAMIC { "?".into() } else { number.to_string() }
}

/// A list of numbers as a type shows them.
pub fn shown_numbers(numbers: &[i64]) -> String {
    let items: Vec<_> = numbers.iter().copied().map(shown_number).collect();
    format!("[{}]", items.join(", "))
}

/// `what` reads as in "needs one index for each dimension".
pub fn check_count(what: &str, wanted: usize, given: usize) -> Checked {
    require!(wanted == given, "needs {what}: {wanted}, not {given}")
}

/// `what` reads as in "needs a result of the global's type".
pub fn check_type(context: &Context, what: &str, wanted: impl Into<Type>, given: impl Into<Type>) -> Checked {
    let (wanted, given) = (wanted.into(), given.into());
    require!(wanted == given, "needs {what}: {}, not {}", shown(context, wanted), shown(context, given))
}

/// Checks that two shaped types have one element type.
pub fn check_same_element(first: Type, second: Type, context: &Context) -> Checked {
    check_type(context, "the element type to stay", first.element_or_self(context), second.element_or_self(context))
}

pub(super) fn check_same_space(first: Type, second: Type, context: &Context) -> Checked {
    let (wanted, given) = (space_of(first, context), space_of(second, context));
    let name =
        |space: Option<Attribute>| space.map_or("the default".into(), |space| space.display(context).to_string());
    require!(wanted == given, "needs the memory space to stay: {}, not {}", name(wanted), name(given))
}

pub(super) fn check_identity_layout(ty: MemRefType, context: &Context) -> Checked {
    require!(has_identity_layout(ty, context), "needs memrefs with the identity layout, not {}", shown(context, ty))
}

/// Checks the number of values that are given for the open sizes of `ty`.
pub(super) fn check_sizes(ty: MemRefType, context: &Context, given: usize) -> Checked {
    check_count("one size for each `?`", dynamic_count(ty.shape(context)), given)
}

/// Checks an alignment, if there is one.
pub fn check_alignment(alignment: Option<impl Into<i128>>) -> Checked {
    let Some(alignment) = alignment.map(Into::into) else { return Ok(()) };
    require!(alignment > 0 && alignment.count_ones() == 1, "needs an alignment that is a power of two, not {alignment}")
}

/// Checks the number of indices into a ranked memref.
pub fn check_indices(ir: &Ir, memref: Value, indices: Values<'_>) -> Checked {
    check_count("one index for each dimension", ranked(memref, ir).shape(ir).len(), indices.len())
}
