//! The native functions that every pattern can call.

use std::sync::Arc;

use stratir::convert::Converter;
use stratir::prelude::*;

use super::{Body, Native, Natives, arguments, arithmetic};
use crate::{Entities, Entity};

pub(super) fn natives() -> Natives {
    let mut natives = Natives::new();
    natives.constraint("equal", |_, (a, b): (Entity, Entity)| NoMatch::unless(a == b, "they differ"));
    natives.constraint("is_unused", |ir, used: Entity| NoMatch::unless(count_uses(ir, &used)? == 0, "it is used"));
    natives.constraint("has_one_use", |ir, used: Entity| match count_uses(ir, &used)? {
        0 => NoMatch::because("it is not used"),
        count => NoMatch::unless(count == 1, "it has several uses"),
    });
    arithmetic::add_to(&mut natives);

    // These have the names that MLIR's conversions give them.
    add_conversion(&mut natives, "convertValue", |converter, value| converter.value(value));
    add_conversion(&mut natives, "convertValues", |converter, values: Vec<Value>| converter.values(&values));
    add_conversion(&mut natives, "convertType", |converter, ty| converter.convert_type(ty));
    add_conversion(&mut natives, "convertTypes", |converter, types: Vec<Type>| {
        Ok(converter.types().convert_all(types).ok_or("a type has no conversion")?)
    });
    natives
}

/// The uses of some values, or of an op's results. It counts no further than two.
fn count_uses(ir: &Ir, used: &Entity) -> Result<usize, NoMatch> {
    NoMatch::unless(
        matches!(used, Entity::Op(_) | Entity::Ops(_) | Entity::Value(_) | Entity::Values(_)),
        "only ops and values have uses",
    )?;
    let values = used.values().iter().copied().chain(used.ops().iter().flat_map(|op| op.results(ir)));
    Ok(values.flat_map(|value| value.uses(ir)).take(2).count())
}

fn add_conversion<T: Entities>(
    natives: &mut Natives,
    name: &str,
    convert: fn(&mut Converter<'_>, T) -> Result<T, NoMatch>,
) {
    let call = move |converter: &mut Converter<'_>, given: &[Entity]| {
        convert(converter, arguments(given)).map(T::into_entities)
    };
    natives.rewrites.insert(name.into(), Native::new::<T, T>(Body::Conversion(Arc::new(call))));
}
