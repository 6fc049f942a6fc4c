//! The names of values, kept in their locations.
//!
//! A name is a `NameLoc` around the location. An op with a name for each of its results has a fusion of those, marked
//! with [`RESULTS`].

use crate::builtin::{CallSiteLoc, FusedLoc, NameLoc, StringAttr};
use crate::{Context, Location};

const RESULTS: &str = "results";

/// The names are as in the text, with their `%`. Those that the printer makes up are not worth keeping.
#[cold]
pub(super) fn attach(context: &Context, names: &[&str], location: Location) -> Location {
    let named = |name: &&str| {
        let digits = name.strip_prefix("%arg").unwrap_or(&name[1..]);
        match !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) {
            true => location,
            false => NameLoc::new(context, StringAttr::new(context, &name[1..]), location).into(),
        }
    };
    match &names.iter().map(named).collect::<Vec<_>>()[..] {
        parts if parts.iter().all(|&part| part == location) => location,
        &[only] => only,
        parts => FusedLoc::new(context, Some(StringAttr::new(context, RESULTS).into()), parts.iter().copied()).into(),
    }
}

fn parts_by_result(context: &Context, location: Location) -> Option<&[Location]> {
    let fused = location.cast::<FusedLoc>(context)?;
    let mark = fused.metadata(context)?.cast::<StringAttr>(context)?;
    (mark.bytes(context) == RESULTS.as_bytes()).then(|| fused.parts(context))
}

/// Gives `change` what [`attach`] wrapped, or else the location itself, and puts the names back around its answer.
#[cold]
pub(super) fn map_inside(
    context: &Context,
    location: Location,
    change: &mut impl FnMut(Location) -> Location,
) -> Location {
    let mut inside_name = |location: Location| match location.cast::<NameLoc>(context) {
        Some(name) => NameLoc::new(context, name.name(context), change(name.child(context))).into(),
        None => change(location),
    };
    let Some(parts) = parts_by_result(context, location) else { return inside_name(location) };
    FusedLoc::new(context, Some(StringAttr::new(context, RESULTS).into()), parts.iter().copied().map(inside_name))
        .into()
}

/// The name of each of an op's results, if the location has them apart.
pub(super) fn of_results(context: &Context, location: Location, count: usize) -> Option<Vec<Option<StringAttr>>> {
    let parts = parts_by_result(context, location).filter(|parts| parts.len() == count)?;
    Some(parts.iter().map(|part| Some(part.cast::<NameLoc>(context)?.name(context))).collect())
}

/// The first name in a location, at any depth.
pub(super) fn find(context: &Context, location: Location) -> Option<StringAttr> {
    location.attribute()?;
    let (mut pending, mut seen) = (vec![location], hashbrown::HashSet::new());
    while let Some(location) = pending.pop() {
        if let Some(name) = location.cast::<NameLoc>(context) {
            return Some(name.name(context));
        } else if !seen.insert(location) {
        } else if let Some(call) = location.cast::<CallSiteLoc>(context) {
            pending.extend([call.caller(context), call.callee(context)]);
        } else if let Some(fused) = location.cast::<FusedLoc>(context) {
            pending.extend(fused.parts(context).iter().rev());
        }
    }
    None
}
