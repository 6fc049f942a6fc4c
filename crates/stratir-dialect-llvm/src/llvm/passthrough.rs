//! Lists of LLVM's attributes, such as a function's `passthrough`. Each entry is a name, or an array of a name and a
//! value.

use stratir::builtin::{ArrayAttr, StringAttr};
use stratir::prelude::*;

/// The attribute in which a call of any kind keeps those of LLVM's attributes that it has no property for.
const CALL_ATTRIBUTES: &str = "llvm.call_attrs";

fn entries(ir: &Ir, list: Option<ArrayAttr>) -> impl Iterator<Item = (&str, Attribute)> {
    list.map_or(&[][..], |array| array.items(ir)).iter().filter_map(move |&entry| {
        let name = entry.cast::<ArrayAttr>(ir).map_or(Some(entry), |pair| pair.items(ir).first().copied());
        Some((name?.cast::<StringAttr>(ir)?.as_str(ir), entry))
    })
}

/// Each entry of a function's `passthrough`, with its name.
pub(super) fn passthrough(ir: &Ir, function: Op) -> impl Iterator<Item = (&str, Attribute)> {
    entries(ir, function.attribute_as(ir, "passthrough"))
}

/// Whether a function's `passthrough` has any of these.
pub fn passes_through(ir: &Ir, function: impl Into<Op>, names: &[&str]) -> bool {
    passthrough(ir, function.into()).any(|(name, _)| names.contains(&name))
}

/// Whether a call's [`CALL_ATTRIBUTES`] has any of these.
pub(super) fn call_has(ir: &Ir, call: impl Into<Op>, names: &[&str]) -> bool {
    let call = call.into();
    !call.discardable_attributes(ir).is_empty()
        && entries(ir, call.attribute_as(ir, CALL_ATTRIBUTES)).any(|(name, _)| names.contains(&name))
}
