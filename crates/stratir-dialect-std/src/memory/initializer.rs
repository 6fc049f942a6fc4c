//! Which attributes are constants of which types.

use hashbrown::HashSet;
use stratir::builtin::{ArrayAttr, OpaqueAttr, StringAttr};
use stratir::prelude::*;

use super::{part_count, part_type};
use crate::ub::PoisonAttr;

/// Checks a constant all the way down. It is `#ub.poison`, an attribute of the type, or for an aggregate a list with
/// one constant for each part.
pub(super) fn check(context: &Context, value: Attribute, ty: Type) -> Result<(), String> {
    // Both may be heavily shared, so each pair is looked at once.
    let (mut next, mut pending, mut seen) = (Some((value, ty)), Vec::new(), HashSet::new());
    while let Some((value, ty)) = next.take().or_else(|| pending.pop()) {
        if value.is::<PoisonAttr>(context) {
            continue;
        }
        let Some(count) = part_count(ty, context) else {
            if value.ty(context) == Some(ty) && !value.is::<StringAttr>(context) && !value.is::<OpaqueAttr>(context) {
                continue;
            }
            return Err(format!("has a constant that is not of type {}", ty.display(context)));
        };
        let items = value.cast::<ArrayAttr>(context).map(|list| list.items(context));
        let items = items.filter(|items| items.len() as u64 == count);
        let items = items.ok_or_else(|| format!("needs a list of {count} for {}", ty.display(context)))?;
        let parts = (0..).zip(items).filter_map(|(index, &item)| Some((item, part_type(ty, context, index)?)));
        pending.extend(parts.filter(|&pair| seen.insert(pair)));
    }
    Ok(())
}

/// One part of the constant of an aggregate.
pub(super) fn part(context: &Context, value: Attribute, index: u64) -> Option<Attribute> {
    match value.cast::<ArrayAttr>(context) {
        Some(list) => list.items(context).get(usize::try_from(index).ok()?).copied(),
        None => value.is::<PoisonAttr>(context).then_some(value),
    }
}
